#include "gl_contents.h"

#include "fresh.h"
#include "gl_copy.h"
#include "poison.h"

/* In the order of blame: each may be a consequence of the next. */
typedef enum { SOUND, INFINITE, NOT_A_NUMBER, DISCARDED, NEVER_WRITTEN, FLAWS } flaw;

typedef struct {
    shared *subject;
    const vertex_source *source; /* NULL for an upload */
    size_t seen, count[FLAWS], first[FLAWS];
    uint32_t poison[FLAWS]; /* the first that was met */
} tally;

/* After a launch that was refused, wrong contents are no news. */
static shared *subject_of(const gl_use *use, unsigned buffer)
{
    const bool wanted = findings_board->deep && use->call->hook->shape && !findings_include(RULE_BAD_LAUNCH);
    shared *s = wanted ? shared_by_name(use->group, SHARE_BUFFER, buffer) : NULL;
    return s && s->state.maps && !s->state.mapped && !s->storage.mapped && !s->copy.reported ? s : NULL;
}

static uint32_t word_at(const tally *t, size_t offset)
{
    return (uint32_t)gl_copy_bits(t->subject, offset & ~(size_t)3, 4);
}

static flaw flaw_of_poison(tally *t, uint32_t bits)
{
    const flaw found = poison_is_allocated(bits) ? NEVER_WRITTEN : DISCARDED;
    t->poison[found] = t->poison[found] ? t->poison[found] : bits;
    return found;
}

static flaw flaw_of_number(tally *t, size_t offset, size_t bytes)
{
    /* Poison is a NaN only in a double's high word. The low word of a real number may equal it. */
    const uint32_t around = word_at(t, bytes == 8 ? offset + 4 : offset);
    if (poison_is_any(around))
        return flaw_of_poison(t, around);
    const int fraction_bits = bytes == 2 ? 10 : bytes == 4 ? 23 : 52;
    const uint64_t bits = bytes == 4 && offset % 4 == 0 ? around : gl_copy_bits(t->subject, offset, bytes),
                   all = UINT64_MAX >> (65 - 8 * bytes), magnitude = bits & all,
                   infinity = all >> fraction_bits << fraction_bits;
    return magnitude < infinity ? SOUND : magnitude == infinity ? INFINITE : NOT_A_NUMBER;
}

/* Any bits make a colour or an integer, so there one word of poison may be chance, and it takes two. */
static flaw flaw_of_bits(tally *t, size_t offset, size_t stride)
{
    const size_t step = MAX(stride & ~(size_t)3, 4);
    const uint32_t bits = word_at(t, offset);
    return poison_is_any(bits) && (word_at(t, offset + step) == bits ||
                                   (offset >= step && word_at(t, offset - step) == bits))
               ? flaw_of_poison(t, bits)
               : SOUND;
}

static void add(tally *t, flaw found, size_t index)
{
    t->seen++;
    if (!t->count[found]++ || index < t->first[found])
        t->first[found] = index;
}

static flaw worst_of(const tally *t)
{
    flaw worst = NEVER_WRITTEN;
    while (worst != SOUND && !t->count[worst])
        worst--;
    return worst;
}

static const shared *discarded_with(uint32_t poison)
{
    EACH_SHARED (s)
        if (s->shadow.poison == poison)
            return s;
    return NULL;
}

/* A buffer whose poison a kernel may have turned into the NaN in `drawn`; if it can be, another one that the
 * same launch was handed. */
static const shared *likely_discarded_input(const shared *drawn)
{
    const shared *found = drawn->access == ACCESS_DISCARD ? drawn : NULL;
    EACH_SHARED (s)
        if (s != drawn && s->access == ACCESS_DISCARD && s->shadow.used_at &&
            (!found || s->shadow.used_at == drawn->shadow.used_at))
            found = s;
    return found;
}

/* Such as "glDrawArrays reads 64 vertices for 'at', and number 63". */
static void describe(const gl_use *use, const tally *t, flaw worst, char *text, size_t size)
{
    const vertex_source *source = t->source;
    text_format(text, size, "%s reads %zu ", use->call->hook->symbol, t->seen);
    if (source)
        text_append(text, size, "%s for %s", source->divisor ? "instances" : "vertices", source->name);
    else
        text_append(text, size, "pixels");
    if (t->count[worst] == 1)
        text_append(text, size, ", and %s %zu", source ? "number" : "one in row", t->first[worst]);
    else
        text_append(text, size, ", and %zu of them, from %s %zu on,", t->count[worst],
                    source ? "number" : "row", t->first[worst]);
}

static void report_flaw(const gl_use *use, const tally *t, flaw worst)
{
    shared *s = t->subject;
    char which[320];
    describe(use, t, worst, which, sizeof which);
    const fresh_suspect *suspect = fresh_first_suspect();
    const shared *origin = worst == DISCARDED ? discarded_with(t->poison[worst]) : likely_discarded_input(s);
    const char *label = s->state.label, *writer = s->shadow.used_at ? s->shadow.used_at : s->state.mapped_at,
               *are = t->count[worst] == 1 ? "is" : "are", *were = t->count[worst] == 1 ? "was" : "were";
    reporter *r = findings_about(&s->blame);
    if (worst == NEVER_WRITTEN)
        REPORT(r, RULE_STALE_STATE, label, fresh_place_of(t->poison[worst]),
               "%s came from an allocation that nothing had written there", which);
    else if (worst == DISCARDED && origin && origin != s)
        report(r,
               (finding){RULE_UNWRITTEN_VERTICES, label, NULL, origin->state.mapped_at,
                         .fix = "Register and map a buffer that CUDA reads without the WriteDiscard flag."},
               "%s %s copied from %s after a map that discards its old contents", which, were,
               origin->state.label);
    else if (worst == DISCARDED)
        REPORT(r, RULE_UNWRITTEN_VERTICES, label, writer,
               "%s %s not written after a map that discards the old contents", which, were);
    else if (worst == NOT_A_NUMBER && suspect->allocated_at)
        REPORT(r, RULE_STALE_STATE, label, suspect->allocated_at,
               "%s %s NaN, most likely because kernel '%s' read %zu bytes of an allocation that nothing had "
               "written; deep checks fill new memory with NaN",
               which, are, suspect->kernel, suspect->bytes);
    else if (worst == NOT_A_NUMBER && origin)
        REPORT(r, RULE_NON_FINITE, label, writer,
               "%s %s NaN. If a kernel reads %s, that is why: the WriteDiscard flag gives up its old "
               "contents, and "
               "deep checks put NaN in their place",
               which, are, origin->state.label);
    else
        REPORT(r, RULE_NON_FINITE, label, writer, "%s %s %s", which, are,
               worst == INFINITE ? "infinite" : "NaN");
}

/* A flaw in what an earlier call read is looked for again, since OpenGL may have written over it. */
static void judge(const gl_use *use, tally blank, void (*count)(const gl_use *, tally *))
{
    const bool read_earlier = blank.subject->copy.pages;
    tally t = blank;
    count(use, &t);
    if (worst_of(&t) != SOUND && read_earlier) {
        gl_copy_drop(t.subject);
        t = blank;
        count(use, &t);
    }
    t.subject->copy.reported = worst_of(&t) != SOUND;
    if (t.subject->copy.reported)
        report_flaw(use, &t, worst_of(&t));
}

size_t gl_contents_type_bytes(GLenum type)
{
    switch (type) {
    case GL_BYTE:
    case GL_UNSIGNED_BYTE:
        return 1;
    case GL_SHORT:
    case GL_UNSIGNED_SHORT:
    case GL_HALF_FLOAT:
        return 2;
    case GL_INT:
    case GL_UNSIGNED_INT:
    case GL_FLOAT:
        return 4;
    case GL_DOUBLE:
        return 8;
    default:
        return 0;
    }
}

static bool is_floating(GLenum type)
{
    return type == GL_FLOAT || type == GL_HALF_FLOAT || type == GL_DOUBLE;
}

static flaw flaw_of_numbers(tally *t, size_t offset, GLenum type, size_t components)
{
    const size_t bytes = gl_contents_type_bytes(type);
    flaw worst = SOUND;
    for (size_t i = 0; i < components; i++) {
        const flaw found = flaw_of_number(t, offset + i * bytes, bytes);
        worst = MAX(worst, found);
    }
    return worst;
}

static void count_vertex(void *user, size_t vertex)
{
    tally *t = user;
    const vertex_source *source = t->source;
    const size_t offset = source->offset + vertex * source->stride;
    add(t,
        is_floating(source->type) ? flaw_of_numbers(t, offset, source->type, source->components)
                                  : flaw_of_bits(t, offset, source->stride),
        vertex);
}

static void count_vertices(const gl_use *use, tally *t)
{
    const size_t stride = t->source->stride;
    gl_ranges_visit(use, t->source->divisor, stride ? t->subject->storage.bytes / stride + 1 : 1,
                    count_vertex, t);
}

void gl_contents_check_vertices(const gl_use *use, const vertex_source *source)
{
    shared *s = subject_of(use, source->buffer);
    if (s)
        judge(use, (tally){s, source}, count_vertices);
}

static size_t pixel_bytes(GLenum format, GLenum type)
{
    static const GLenum formats[][8] = {
        {GL_RED, GL_RED_INTEGER, GL_LUMINANCE, GL_ALPHA, GL_DEPTH_COMPONENT, GL_GREEN, GL_BLUE},
        {GL_RG, GL_RG_INTEGER, GL_LUMINANCE_ALPHA},
        {GL_RGB, GL_BGR, GL_RGB_INTEGER, GL_BGR_INTEGER},
        {GL_RGBA, GL_BGRA, GL_RGBA_INTEGER, GL_BGRA_INTEGER}};
    if (type == GL_UNSIGNED_INT_8_8_8_8 || type == GL_UNSIGNED_INT_8_8_8_8_REV)
        return 4;
    for (size_t i = 0; i < COUNT(formats); i++)
        for (const GLenum *each = formats[i]; *each; each++)
            if (*each == format)
                return (i + 1) * gl_contents_type_bytes(type);
    return 0;
}

/* NaN in a picture often stands for missing data, so it counts only if a kernel is known to have made some
 * out of poison. */
static flaw flaw_of_pixel(tally *t, size_t offset, size_t bytes, GLenum type)
{
    const flaw found = flaw_of_bits(t, offset, bytes);
    if (found != SOUND || !is_floating(type) || !fresh_first_suspect()->allocated_at)
        return found;
    return flaw_of_numbers(t, offset, type, bytes / gl_contents_type_bytes(type)) == NOT_A_NUMBER
               ? NOT_A_NUMBER
               : SOUND;
}

static void count_pixels(const gl_use *use, tally *t)
{
    const call *c = use->call;
    const GLenum type = (GLenum)call_named(c, 't');
    const size_t pixel = pixel_bytes((GLenum)call_named(c, 'f'), type),
                 width = (size_t)MAX((int)call_named(c, 'w'), 0),
                 height = (size_t)MAX((int)call_named(c, 'h'), 0), length = gl_integer(GL_UNPACK_ROW_LENGTH),
                 alignment = gl_integer(GL_UNPACK_ALIGNMENT),
                 pitch = ((length ? length : width) * pixel + alignment - 1) / alignment * alignment,
                 start = call_named(c, 'p') + gl_integer(GL_UNPACK_SKIP_ROWS) * pitch +
                         gl_integer(GL_UNPACK_SKIP_PIXELS) * pixel;
    /* OpenGL refuses an upload that runs past the end. */
    if (!pixel || !width || !height ||
        start + (height - 1) * pitch + width * pixel > t->subject->storage.bytes)
        return;
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            add(t, flaw_of_pixel(t, start + y * pitch + x * pixel, pixel, type), y);
}

void gl_contents_check_upload(const gl_use *use)
{
    shared *s = use->call->hook->shape ? subject_of(use, gl_bound(GL_PIXEL_UNPACK_BUFFER)) : NULL;
    if (s)
        judge(use, (tally){s}, count_pixels);
}
