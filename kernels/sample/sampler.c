#include "sampler.h"

#include "cpu_kernels.h"

short_text source_spell_size(const source *s)
{
    short_text out;
    TEXT_SET(out.text, "%d x %d", s->width, s->height / MAX(s->layers, 1));
    if (s->layers)
        TEXT_ADD(out.text, " x %d", s->layers);
    return out;
}

source source_of_field(field *f)
{
    const field_info about = field_describe(f);
    return (source){.width = about.width,
                    .height = about.height,
                    .field = f,
                    .quantity = field_get_settings(f).shown,
                    .layers = about.layers};
}

static fsc_status load(sampler *s)
{
    const device *d = s->device;
    TRY(fsc_alloc(d->io, &s->totals, &(fsc_alloc_desc){.label = "totals", .bytes = 2 * sizeof(fsc_totals)}));
    TRY(device_fill(d, s->totals.pointer, 0, 2 * sizeof(fsc_totals) / 4));
    TRY(fsc_alloc(d->io, &s->host_totals,
                  &(fsc_alloc_desc){"totals", FSC_MEMORY_PINNED, sizeof(fsc_totals)}));
    if (s->capacity == 0)
        return FSC_OK;
    TRY(fsc_alloc(d->io, &s->bins,
                  &(fsc_alloc_desc){.label = "bins", .bytes = s->capacity * sizeof(fsc_bin)}));
    TRY(fsc_alloc(d->io, &s->excess,
                  &(fsc_alloc_desc){.label = "detail", .bytes = s->capacity * sizeof(float)}));
    /* A single row of bins has the most tiles. */
    TRY(fsc_alloc(
        d->io, &s->crowds,
        &(fsc_alloc_desc){.label = "tiles", .bytes = (s->capacity / FSC_TILE + 1) * sizeof(fsc_crowd)}));
    TRY(device_load(d, "sampler", &s->module));
    TRY(device_find(d, s->module, "fsc_gather_array", gather_array_on_cpu, &s->gather));
    TRY(device_find(d, s->module, "fsc_gather_derived", gather_array_on_cpu, &s->gather_derived));
    TRY(device_find(d, s->module, "fsc_find_detail", find_detail_on_cpu, &s->find_detail));
    TRY(device_find(d, s->module, "fsc_write_vertices", write_vertices_on_cpu, &s->write));
    TRY(device_find(d, s->module, "fsc_count_digits", count_digits_on_cpu, &s->count));
    TRY(device_find(d, s->module, "fsc_warp_bins", warp_on_cpu, &s->warp));
    return device_find(d, s->module, "fsc_pick", pick_on_cpu, &s->pick);
}

fsc_status sampler_open(sampler *s, const device *d, size_t capacity)
{
    *s = (sampler){.device = d, .capacity = capacity};
    fsc_status status = load(s);
    if (status != FSC_OK)
        sampler_close(s);
    return status;
}

void sampler_close(sampler *s)
{
    if (!s->device)
        return;
    device_wait(s->device);
    device_unload(s->device, &s->module);
    const fsc_allocation all[] = {s->bins,   s->host_bins,   s->excess, s->crowds,
                                  s->totals, s->host_totals, s->counts, s->host_counts};
    for (size_t i = 0; i < COUNT(all); i++)
        fsc_free(s->device->io, all[i]);
    *s = (sampler){0};
}

static fsc_totals *totals_at(const sampler *s, int turn)
{
    return (fsc_totals *)s->totals.pointer + turn;
}

static fsc_status fetch_totals(const sampler *s, const fsc_totals *from, fsc_totals *out)
{
    TRY(device_copy(s->device, s->host_totals.pointer, from, sizeof *out));
    TRY(device_wait(s->device));
    *out = *(const fsc_totals *)s->host_totals.pointer;
    return FSC_OK;
}

static fsc_status gather_on_device(const sampler *s, const source *from, fsc_gather g)
{
    /* A bin costs each of its lanes as much as twenty cells do, so each lane gets at least eight columns. */
    for (g.lanes = 1; 2 * g.lanes <= MIN(g.region.width / g.columns / 8, 32);)
        g.lanes *= 2;
    launch_shape shape = shape_for_items((size_t)g.columns * (size_t)g.lanes);
    const unsigned wanted = 32U * (unsigned)s->device->cuda.multiprocessors / shape.grid[0];
    shape.grid[1] = CLAMP(wanted, 1, (unsigned)g.rows);
    if (from->field)
        return field_gather(from->field, from->quantity, shape, &g, gather_field_on_cpu);
    return device_launch(s->device, fsc_is_derived(&from->array) ? s->gather_derived : s->gather, shape,
                         &from->array, &g);
}

number value_of_key(int type, unsigned long long key)
{
    return fsc_is_wide(type) ? element_of_key(type, key)
                             : fsc_float_of_bits((unsigned)(key >> 31 ? key & 0x7FFFFFFFU : ~key));
}

static sample_totals read_totals(const source *from, const fsc_totals *t)
{
    const int type = fsc_cell_type(&from->array);
    const bool wide = fsc_is_wide(type);
    sample_totals out = {.any_finite = t->high != 0,
                         .type = type,
                         .not_finite = t->not_finite - t->absent,
                         .absent = t->absent,
                         .probed_absent =
                             !from->field &&
                             (wide ? type == FSC_F64 && t->wide_probe == (FSC_ABSENT_WIDE | FSC_TOP_BIT)
                                   : fsc_is_absent(t->probe)),
                         .healthy = t->bad == 0,
                         .probe = wide ? element_of_key(type, t->wide_probe) : t->probe};
    if (out.any_finite) {
        out.low = value_of_key(type, wide ? ~t->wide_low : ~t->low);
        out.high = value_of_key(type, wide ? t->wide_high : t->high);
    }
    if (!out.healthy) {
        out.bad_x = (int)(~t->bad % (unsigned)from->width);
        out.bad_y = (int)(~t->bad / (unsigned)from->width);
    }
    return out;
}

fsc_status sampler_gather(sampler *s, const source *from, const sample_request *request, sample_totals *out)
{
    const sample_request r = request ? *request : (sample_request){.units = PLAIN_UNITS};
    const bool sees_all = r.region.width == from->width && r.region.height == from->height;
    const device *d = s->device;
    /* An array in host memory is reduced where it is, and only its bins travel. */
    const bool on_device = from->field || from->on_device || !d->traits->own_memory;
    const bool upload = !on_device && request;
    if (upload && !s->host_bins.id)
        TRY(fsc_alloc(d->io, &s->host_bins,
                      &(fsc_alloc_desc){"bins", FSC_MEMORY_PINNED, s->capacity * sizeof(fsc_bin)}));

    fsc_totals totals = {0}, unused;
    const fsc_gather visible = {.region = r.region,
                                .columns = r.columns,
                                .rows = r.rows,
                                .width = from->width,
                                .counts = sees_all,
                                .units = r.units,
                                .bins = upload ? s->host_bins.pointer : s->bins.pointer,
                                .totals = on_device ? totals_at(s, s->turn) : &totals,
                                .next_totals = on_device ? totals_at(s, !s->turn) : &unused,
                                .probe_x = r.probe ? r.probe[0] : -1,
                                .probe_y = r.probe ? r.probe[1] : -1};
    /* Zoomed in, the range still comes from everything, so that colours hold still while panning. */
    fsc_gather whole = visible;
    whole.region = (fsc_region){0, 0, from->width, from->height};
    /* A 3D source is narrow and very tall, and each thread needs several loads under way. */
    whole.columns = from->layers ? CLAMP(from->width / 4, 1, 512) : MIN(from->width, 512);
    whole.rows = MIN(from->height, from->layers ? 4096 : 512);
    whole.bins = NULL;
    whole.counts = true;
    const fsc_gather *passes[] = {request ? &visible : NULL, sees_all || r.region_only ? NULL : &whole};
    const int next_turn = !s->turn;
    for (size_t i = 0; i < COUNT(passes); i++) {
        if (passes[i] && on_device) {
            TRY(gather_on_device(s, from, *passes[i]));
            s->turn = next_turn;
        } else if (passes[i]) {
            gather_array_on_cpu(&from->array, passes[i]);
        }
    }
    if (on_device)
        TRY(fetch_totals(s, visible.totals, &totals));
    if (upload) {
        TRY(device_copy(d, s->bins.pointer, s->host_bins.pointer,
                        (size_t)r.columns * (size_t)r.rows * sizeof(fsc_bin)));
        TRY(device_wait(d));
    }
    *out = read_totals(from, &totals);
    out->probed = r.probe != NULL;
    return FSC_OK;
}

fsc_status sampler_read_bins(const sampler *s, fsc_bin *to, int count)
{
    TRY(device_copy(s->device, to, s->bins.pointer, (size_t)count * sizeof *to));
    return device_wait(s->device);
}

fsc_status sampler_warp(const sampler *s, fsc_warp warp, int bins)
{
    fsc_bin_list list = {s->bins.pointer, bins};
    return device_launch(s->device, s->warp, shape_for_items((size_t)bins), &warp, &list);
}

fsc_status sampler_find_detail(const sampler *s, fsc_mesh *mesh)
{
    const bool reduced = mesh->columns < mesh->width || mesh->rows < mesh->height;
    const size_t tiles = (size_t)fsc_tiles(mesh->columns) * (size_t)fsc_tiles(mesh->rows);
    const launch_shape shape = {{(unsigned)tiles, 1}, {FSC_TILE * FSC_TILE, 1}};
    mesh->bins = s->bins.pointer;
    mesh->excess = reduced ? s->excess.pointer : NULL;
    mesh->crowds = s->crowds.pointer;
    return reduced ? device_launch(s->device, s->find_detail, shape, mesh, NULL) : FSC_OK;
}

fsc_status sampler_write(const sampler *s, fsc_mesh mesh)
{
    return mesh.count > 0
               ? device_launch(s->device, s->write, shape_for_items((size_t)mesh.count), &mesh, NULL)
               : FSC_OK;
}

fsc_status sampler_pick(sampler *s, fsc_mesh mesh, fsc_ray ray, int *sample)
{
    *sample = -1;
    fsc_totals totals;
    ray.totals = totals_at(s, !s->turn);
    TRY(device_fill(s->device, ray.totals, 0, sizeof totals / 4));
    TRY(device_launch(s->device, s->pick, shape_for_items(FSC_RAY_SAMPLES), &mesh, &ray));
    TRY(fetch_totals(s, ray.totals, &totals));
    if (totals.pick)
        *sample = (int)~totals.pick;
    return FSC_OK;
}
