/* The double's modules and launches. A module is known by its bytes and a kernel by its name; each is played
 * by the product's CPU code. Any other module is the library that DOUBLE_KERNELS names, if there is one. */
#include "module.h"

#include "../../examples/wave_vertex.h"
#include "assets/assets.h"
#include "base/os.h"
#include "cli/bench/simple_points.h"
#include "lab/fault_kernels.h"
#include "sample/cpu_kernels.h"
#include "sample/painter_set.h"
#include "sample/sampler.h"

#include <stdlib.h>

enum { MOST_THREADS_ATTRIBUTE = 0, MOST_SHARED_ATTRIBUTE = 8 };

static cu_module new_module(void)
{
    return memset(object_new(MODULE, sizeof(struct CUmod_st)), 0, sizeof(struct CUmod_st));
}

cu_result cuModuleLoadData(cu_module *module, const void *image)
{
    BEGIN(IN_CONTEXT);
    if (strncmp(image, ".version ", 9) == 0) { /* PTX */
        *module = new_module();
        return 0;
    }
    for (const asset *const *each = assets; *each; each++) {
        /* A fatbin's header holds its size, so once that matches, the rest is there to compare. */
        if (strncmp((*each)->name, "device/", 7) != 0 || memcmp((*each)->data, image, 16) != 0 ||
            memcmp((*each)->data, image, (*each)->size) != 0)
            continue;
        *module = new_module();
        for (const builtin_field *f = builtin_fields; f->name; f++) {
            const asset *text = asset_find("fields", f->name, ".field");
            char *program = NULL;
            failure why;
            if (asset_find("device", f->name, ".fatbin") == *each &&
                translate_equation(f->name, (const char *)text->data, text->size, &(*module)->equation.info,
                                   &program, &why) == FSC_OK)
                (*module)->equation.cpu = f->cpu[cpu_best_level()]();
            free(program);
        }
        return 0;
    }
    const char *built = getenv("DOUBLE_KERNELS");
    void *library = built ? os_library_open(built, OS_LOAD_PINNED) : NULL;
    if (!library)
        return NO_BINARY;
    *module = new_module();
    (*module)->library = library;
    return 0;
}

EXPORT cu_result cuModuleLoad(cu_module *module, const char *path)
{
    (void)path;
    *module = new_module();
    return 0;
}

cu_result cuModuleUnload(cu_module module)
{
    return release_call(MODULE, module);
}

cu_result cuModuleGetFunction(cu_function *function, cu_module module, const char *name)
{
    BEGIN(IN_CONTEXT);
    *function = &module->functions[module->count++ % (int)COUNT(module->functions)];
    **function = (struct CUfunc_st){.module = module};
    TEXT_SET((*function)->name, "%s", name);
    return 0;
}

static unsigned most_threads(cu_function function)
{
    const kernel_signature *signature = signature_of(function);
    return signature ? (unsigned)signature->most_threads : 1024;
}

cu_result cuFuncGetAttribute(int *value, unsigned attribute, cu_function function)
{
    if (function->of_library)
        return INVALID_HANDLE;
    /* The deepest kernel spills, so that the choice of depth has something to reject. */
    *value = attribute == CUFUNC_LOCAL_BYTES && strcmp(function->name, "fsc_step_12") == 0 ? 1024 : 0;
    if (attribute == CUFUNC_LOCAL_BYTES && strcmp(function->name, "fsc_step_6") == 0)
        *value = played_number("DOUBLE_SPILL", 0);
    if (attribute == MOST_THREADS_ATTRIBUTE)
        *value = (int)most_threads(function);
    if (attribute == MOST_SHARED_ATTRIBUTE)
        *value = SHARED_BYTES;
    return begin_call(IN_CONTEXT);
}

cu_result cuFuncSetAttribute(cu_function function, unsigned attribute, int value)
{
    if (attribute == CUFUNC_MOST_SHARED)
        function->shared_bytes = (unsigned)value;
    return begin_call(IN_CONTEXT);
}

cu_result cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, cu_function function, int threads,
                                                      size_t shared)
{
    (void)function, (void)threads, (void)shared;
    *blocks = 12;
    return begin_call(IN_CONTEXT);
}

static void fill(const equation *r, const fsc_pass *pass, fsc_sweep sweep)
{
    engine_cpu_fill(&(field){.equation = r, .threads = 1}, pass, sweep);
}

static void step_fused(const equation *r, fsc_pass pass, int steps)
{
    const equation_info *info = &r->info;
    const size_t plane = (size_t)pass.plane, state = plane * (size_t)info->channel_count;
    float *between = malloc((state + plane * (size_t)info->let_count) * sizeof(float));
    pass.stages = between + state;
    for (int i = 0; i < steps && between; i++, pass.step++) {
        if (i > 0)
            pass.in = memcpy(between, pass.out, state * sizeof(float));
        for (int place = 0; place < info->let_count; place++) {
            fsc_pass let = pass;
            let.shown = equation_let_block(info, info->plan.order[place]);
            let.out = between + state + plane * (size_t)info->plan.order[place];
            fill(r, &let, r->cpu->show);
        }
        fill(r, &pass, r->cpu->step);
    }
    free(between);
}

static cu_result run_field_kernel(const equation *r, const char *name, void **arguments)
{
    const field f = {.equation = r, .pass = *(const fsc_pass *)arguments[0], .threads = 1};
    if (strcmp(name, "fsc_init") == 0 || strcmp(name, "fsc_show") == 0)
        fill(r, &f.pass, name[4] == 'i' ? r->cpu->init : r->cpu->show);
    else if (strcmp(name, "fsc_step_plain") == 0)
        fill(r, &f.pass, r->cpu->step);
    else if (strncmp(name, "fsc_step_", 9) == 0)
        step_fused(r, f.pass, (int)strtol(name + 9, NULL, 10));
    else if (strcmp(name, "fsc_measure") == 0)
        engine_cpu_measure(&f, &f.pass, arguments[1]);
    else if (strcmp(name, "fsc_brush") == 0)
        r->cpu->brush(&f.pass, arguments[1]);
    else if (strcmp(name, "fsc_gather_state") == 0)
        gather_field_on_cpu(&f, arguments[1]);
    else if (strcmp(name, "fsc_pad_rows") != 0) /* which only the real fused kernels need */
        return NOT_FOUND;
    return 0;
}

static cu_result run_view_kernel(const char *name, void **arguments)
{
    const fsc_mesh *mesh = arguments[0];
    const fsc_plane *plane = arguments[0];
    for (const kernel *k = painters; k < painters + PAINTERS; k++)
        if (strcmp(name, k->name) == 0) {
            k->on_cpu(arguments[0], arguments[1]);
            return 0;
        }
    if (strcmp(name, "fsc_gather_array") == 0 || strcmp(name, "fsc_gather_derived") == 0) {
        gather_array_on_cpu(arguments[0], arguments[1]);
    } else if (strcmp(name, "fsc_count_digits") == 0) {
        count_digits_on_cpu(arguments[0], arguments[1]);
    } else if (strcmp(name, "fsc_warp_bins") == 0) {
        warp_on_cpu(arguments[0], arguments[1]);
    } else if (strcmp(name, "fsc_convert") == 0) {
        convert_on_cpu(arguments[0], arguments[1]);
    } else if (strcmp(name, "fsc_find_detail") == 0) {
        find_detail_on_cpu(mesh, NULL);
    } else if (strcmp(name, "fsc_write_vertices") == 0) {
        for (int i = mesh->first; i < mesh->first + mesh->count; i++)
            mesh->vertices[i] = fsc_make_vertex(mesh, i);
    } else if (strcmp(name, "fsc_pick") == 0) {
        const fsc_ray *ray = arguments[1];
        for (int i = FSC_RAY_SAMPLES - 1; i >= 0; i--)
            ray->totals->pick = fsc_ray_is_under(mesh, ray, i) ? ~(unsigned long long)i : ray->totals->pick;
    } else if (strcmp(name, "fsc_simple_points") == 0) {
        for (int i = 0; i < plane->width * plane->height; i++)
            (*(fsc_vertex **)arguments[1])[i] = fsc_simple_point(plane, i % plane->width, i / plane->width);
    } else if (strcmp(name, "wave") == 0) {
        for (int i = 0; i < VERTEX_COUNT; i++)
            (*(wave_vertex **)arguments[0])[i] = wave_at(i, *(float *)arguments[1]);
    } else {
        return NOT_FOUND;
    }
    return 0;
}

static cu_result run_faulty_kernel(const char *name, unsigned block, void **arguments)
{
    const fsc_smoothing *job = arguments[0];
    if (strcmp(name, "fsc_take_long") == 0)
        keep_busy(1e-9 * (double)*(long long *)arguments[0]);
    else if (strcmp(name, "fsc_scatter") == 0 && *(long long *)arguments[1] >= WILD_INDEX)
        fault_later();
    else if (strcmp(name, "fsc_scatter") == 0)
        (*(float **)arguments[0])[*(long long *)arguments[1]] = 1;
    else if (strcmp(name, "fsc_smooth_rows") != 0)
        return run_view_kernel(name, arguments);
    else if (job->log && (unsigned)job->columns % block)
        *job->log =
            (fsc_barrier_log){1, 1, (unsigned)job->columns % block, block, {(unsigned)job->columns / block}};
    return 0;
}

cu_result cuLaunchKernel(cu_function function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                         unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                         cu_stream stream, void **arguments, void **extra)
{
    (void)stream;
    BEGIN(IN_CONTEXT);
    if (!grid_x || !grid_y || !grid_z || grid_y > 65535 ||
        block_x * block_y * block_z - 1 >= most_threads(function) ||
        shared > MAX(function->shared_bytes, SHARED_BYTES))
        return CUE_INVALID_VALUE;
    if (on_other_device(function->module) ||
        (strcmp(function->name, "fsc_gather_array") == 0 && on_other_device(*(void **)arguments[0])))
        return INVALID_HANDLE;
    count_launch();
    const kernel_signature *signature = signature_of(function);
    if (signature && signature->play)
        return play_test_kernel(signature, arguments, extra);
    void *library = function->module->library;
    if (library) {
        typedef void (*player)(os_function, const char *, const unsigned *, void **);
        ((player)os_library_symbol(library, "play_kernel"))(
            os_library_symbol(library, function->name), function->name,
            (unsigned[]){grid_x, grid_y, block_x, block_y, shared}, arguments);
        return 0;
    }
    const equation *r = &function->module->equation;
    return r->cpu ? run_field_kernel(r, function->name, arguments)
                  : run_faulty_kernel(function->name, block_x, arguments);
}
