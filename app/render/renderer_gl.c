#include "renderer.h"

#include "assets/assets.h"
#include "base/os.h"
#include "footprint.h"
#include "indices.h"
#include "share/graphics.h"

#include <GL/glew.h>
#include <string.h>

enum { MESH, FLAT, OVERLAY, PROGRAMS };
enum { ATLAS, VERTICES, TEXTURES, COLORMAP = TEXTURES }; /* also the texture units */
enum { CONSTANTS, CORNERS, OVERLAY_VERTICES, FETCHED, BUFFERS };
enum { PICTURE, SAMPLED, TARGETS };

typedef struct {
    renderer base;
    bool loaded, proven; /* GLEW is; a frame has been seen to come out */
    GLuint programs[PROGRAMS]
                   [2]; /* the second is for layers that are not plain, and is built when one comes */
    GLuint arrays[PROGRAMS], textures[TEXTURES], buffers[BUFFERS];
    GLuint framebuffers[TARGETS], colours[TARGETS], depth;
    int width, height, samples;
    GLsizeiptr fetched_bytes;
    footprint drawn_on[TARGETS]; /* all else is background */
    bool light;
    GLuint colormaps[MOST_LAYERS], indices[MOST_LAYERS];
    uint64_t colormap_versions[MOST_LAYERS], indices_versions[MOST_LAYERS], atlas_version;
} gl_renderer;

static bool no_error(renderer *r, const char *doing)
{
    const GLenum error = glGetError();
    if (error)
        TEXT_SET(r->error, "OpenGL error 0x%04X%s while %s", error,
                 error == GL_OUT_OF_MEMORY ? " (out of memory)" : "", doing);
    return error == GL_NO_ERROR;
}

static bool build_program(gl_renderer *gl, int which, bool rich)
{
    static const char *const names[PROGRAMS] = {"MESH", "FLAT", "OVERLAY"};
    const GLuint program = gl->programs[which][rich] = glCreateProgram();
    GLint good = GL_TRUE;
    for (int stage = 0; stage < 2 && good; stage++) {
        const char *parts[] = {"#version 330 core\n#define ", names[which], rich ? "" : "\n#define PLAIN",
                               stage ? "\n#define FRAGMENT\n" : "\n#define VERTEX\n",
                               (const char *)asset_find("shaders", "scene", ".glsl")->data};
        const GLuint shader = glCreateShader(stage ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        glShaderSource(shader, COUNT(parts), parts, NULL);
        glCompileShader(shader);
        glGetShaderiv(shader, GL_COMPILE_STATUS, &good);
        glGetShaderInfoLog(shader, sizeof gl->base.error, NULL, gl->base.error);
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
    if (!good)
        return false;
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &good);
    glGetProgramInfoLog(program, sizeof gl->base.error, NULL, gl->base.error);
    if (!good)
        return false;
    glUseProgram(program);
    glUniform1i(glGetUniformLocation(program, "colormap"), COLORMAP);
    glUniform1i(glGetUniformLocation(program, "atlas"), ATLAS);
    glUniform1i(glGetUniformLocation(program, "vertices"), VERTICES);
    glUniformBlockBinding(program, glGetUniformBlockIndex(program, "Scene"), 0);
    return true;
}

static void describe_arrays(gl_renderer *gl)
{
    float corners[DOT_CORNERS][2];
    dot_corners(corners);
    glBindVertexArray(gl->arrays[MESH]);
    glBindBuffer(GL_ARRAY_BUFFER, gl->buffers[CORNERS]);
    glBufferData(GL_ARRAY_BUFFER, sizeof corners, corners, GL_STATIC_DRAW);
    glVertexAttribPointer(1, 2, GL_FLOAT, GL_FALSE, 0, NULL);
    glEnableVertexAttribArray(0);

    glBindVertexArray(gl->arrays[OVERLAY]);
    glBindBuffer(GL_ARRAY_BUFFER, gl->buffers[OVERLAY_VERTICES]);
    glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, sizeof(overlay_vertex), NULL);
    glVertexAttribPointer(1, 4, GL_UNSIGNED_BYTE, GL_TRUE, sizeof(overlay_vertex),
                          (void *)offsetof(overlay_vertex, colour));
    glEnableVertexAttribArray(0);
    glEnableVertexAttribArray(1);
}

static void describe_texture(GLuint texture, int unit, GLint filter)
{
    glActiveTexture(GL_TEXTURE0 + (GLenum)unit);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

static bool gl_open(renderer *r)
{
    gl_renderer *gl = (gl_renderer *)r;
    os_library_pin((os_function)glewInit);
    glewExperimental = GL_TRUE;
    /* Without GLX, under EGL or Wayland, GLEW complains after it has loaded everything that we use. */
    const GLenum loaded = glewInit();
    if ((loaded != GLEW_OK && loaded != GLEW_ERROR_NO_GLX_DISPLAY) || !GLEW_VERSION_3_3) {
        TEXT_SET(r->error, "OpenGL 3.3 did not load (%s)", (const char *)glewGetErrorString(loaded));
        return false;
    }
    gl->loaded = true;
    glGetError(); /* GLEW's probing can leave one */
    r->software = graphics_is_software((const char *)glGetString(GL_RENDERER));
    glGetIntegerv(GL_MAX_RENDERBUFFER_SIZE, &r->max_side);
    gl->samples = renderer_samples(r);

    glGenVertexArrays(PROGRAMS, gl->arrays);
    glGenTextures(TEXTURES, gl->textures);
    glGenBuffers(BUFFERS, gl->buffers);
    glGenFramebuffers(TARGETS, gl->framebuffers);
    glGenRenderbuffers(TARGETS, gl->colours);
    glGenRenderbuffers(1, &gl->depth);
    glGenTextures(MOST_LAYERS, gl->colormaps);
    glGenBuffers(MOST_LAYERS, gl->indices);
    describe_texture(gl->textures[ATLAS], ATLAS, GL_NEAREST);
    for (int i = 0; i < MOST_LAYERS; i++)
        describe_texture(gl->colormaps[i], COLORMAP, GL_LINEAR);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, gl->buffers[CONSTANTS]);
    glBufferData(GL_UNIFORM_BUFFER, sizeof(scene_constants), NULL, GL_DYNAMIC_DRAW);
    describe_arrays(gl);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    glDisable(GL_DITHER);
    return build_program(gl, MESH, false) && build_program(gl, FLAT, false) &&
           build_program(gl, OVERLAY, false) && no_error(r, "starting");
}

static void gl_close(renderer *r)
{
    gl_renderer *gl = (gl_renderer *)r;
    if (!gl->loaded)
        return;
    glUseProgram(0);
    for (int i = 0; i < 2 * PROGRAMS; i++)
        glDeleteProgram(gl->programs[i / 2][i % 2]);
    glDeleteVertexArrays(PROGRAMS, gl->arrays);
    glDeleteTextures(TEXTURES, gl->textures);
    glDeleteBuffers(BUFFERS, gl->buffers);
    glDeleteTextures(MOST_LAYERS, gl->colormaps);
    glDeleteBuffers(MOST_LAYERS, gl->indices);
    glDeleteFramebuffers(TARGETS, gl->framebuffers);
    glDeleteRenderbuffers(TARGETS, gl->colours);
    glDeleteRenderbuffers(1, &gl->depth);
    glFinish();
}

static void attach(GLuint renderbuffer, GLenum attachment, GLenum format, int samples, const scene *s)
{
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples > 1 ? samples : 0, format, s->width, s->height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, renderbuffer);
}

static int mesh_target(const gl_renderer *gl)
{
    return gl->samples > 1 ? SAMPLED : PICTURE;
}

static bool fit_targets(gl_renderer *gl, const scene *s)
{
    if (s->width == gl->width && s->height == gl->height)
        return true;
    gl->width = gl->height = 0;
    for (int target = PICTURE; target <= mesh_target(gl); target++) {
        glBindFramebuffer(GL_FRAMEBUFFER, gl->framebuffers[target]);
        attach(gl->colours[target], GL_COLOR_ATTACHMENT0, GL_RGBA8, target == SAMPLED ? gl->samples : 1, s);
    }
    attach(gl->depth, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24, gl->samples, s);
    if (!no_error(&gl->base, "making the picture's buffers"))
        return false;
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
        TEXT_SET(gl->base.error, "OpenGL cannot draw a picture of %dx%d", s->width, s->height);
        return false;
    }
    gl->drawn_on[PICTURE] = gl->drawn_on[SAMPLED] = footprint_everything(s);
    gl->width = s->width;
    gl->height = s->height;
    return true;
}

static void use(const gl_renderer *gl, int program, bool rich)
{
    glUseProgram(gl->programs[program][rich]);
    glBindVertexArray(gl->arrays[program]);
}

static void draw_flat(const gl_renderer *gl, const scene *s, const scene_layer *l)
{
    use(gl, FLAT, l->rich);
    glActiveTexture(GL_TEXTURE0 + VERTICES);
    glBindTexture(GL_TEXTURE_BUFFER, gl->textures[VERTICES]);
    glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32F, s->vertices.gl);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

static void draw_mesh(gl_renderer *gl, const scene *s, int layer)
{
    const scene_layer *l = &s->layers[layer];
    use(gl, MESH, l->rich);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, gl->indices[layer]);
    if (scene_data_changed(&l->indices, &gl->indices_versions[layer]))
        glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(l->indices.count * sizeof(uint32_t)),
                     l->indices.data, GL_STATIC_DRAW);
    glBindBuffer(GL_ARRAY_BUFFER, s->vertices.gl);
    glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, 0, (void *)((size_t)l->first * SCENE_VERTEX_BYTES));
    glVertexAttribDivisor(0, l->shape == SHAPE_DOTS);
    glVertexAttrib2f(1, 0, 0);
    glEnable(GL_DEPTH_TEST);
    if (l->shape == SHAPE_DOTS) {
        glEnableVertexAttribArray(1);
        glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, DOT_CORNERS, l->columns * l->rows);
        glDisableVertexAttribArray(1);
    } else if (l->shape == SHAPE_PIXELS) {
        glDrawArrays(GL_POINTS, 0, l->columns * l->rows);
    } else {
        glDrawElements(l->shape == SHAPE_STRIP ? GL_TRIANGLE_STRIP : GL_LINES, (GLsizei)l->indices.count,
                       GL_UNSIGNED_INT, NULL);
    }
    glDisable(GL_DEPTH_TEST);
}

static void draw_layer(gl_renderer *gl, const scene *s, int layer)
{
    const scene_layer *l = &s->layers[layer];
    scene_constants constants = l->constants;
    constants.origin[0] = l->tile.left;
    constants.origin[1] = s->height - l->tile.bottom;
    constants.origin[2] = l->first;
    constants.style[2] = (float)s->height;
    glViewport(constants.origin[0], constants.origin[1], l->tile.right - l->tile.left,
               l->tile.bottom - l->tile.top);
    glBufferSubData(GL_UNIFORM_BUFFER, 0, sizeof constants, &constants);
    /* A layer with no colours of its own keeps those that it had. */
    glActiveTexture(GL_TEXTURE0 + COLORMAP);
    glBindTexture(GL_TEXTURE_2D, gl->colormaps[layer]);
    if (scene_data_changed(&l->colormap, &gl->colormap_versions[layer]))
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, COLORMAP_ENTRIES, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                     l->colormap.data);
    if (l->shape == SHAPE_FLAT)
        draw_flat(gl, s, l);
    else
        draw_mesh(gl, s, layer);
}

static void draw_overlay(gl_renderer *gl, const scene *s)
{
    const scene_constants constants = scene_overlay_constants(s);
    glViewport(0, 0, s->width, s->height);
    glBufferSubData(GL_UNIFORM_BUFFER, 0, sizeof constants, &constants);
    if (scene_data_changed(&s->atlas, &gl->atlas_version)) {
        const GLsizei side = (GLsizei)s->atlas.count;
        glActiveTexture(GL_TEXTURE0 + ATLAS);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, side, side, 0, GL_RED, GL_UNSIGNED_BYTE, s->atlas.data);
    }
    use(gl, OVERLAY, false);
    glBindBuffer(GL_ARRAY_BUFFER, gl->buffers[OVERLAY_VERTICES]);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(s->overlay_count * sizeof *s->overlay), s->overlay,
                 GL_STREAM_DRAW);
    glEnable(GL_BLEND);
    glDrawArrays(GL_TRIANGLES, 0, (GLsizei)s->overlay_count);
    glDisable(GL_BLEND);
}

static void copy_picture(const gl_renderer *gl, GLuint from, GLuint to)
{
    glBindFramebuffer(GL_READ_FRAMEBUFFER, from);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, to);
    glBlitFramebuffer(0, 0, gl->width, gl->height, 0, 0, gl->width, gl->height, GL_COLOR_BUFFER_BIT,
                      GL_NEAREST);
}

static void clear_box(const scene *s, pixel_box box, GLbitfield what)
{
    glScissor(box.left, s->height - box.bottom, MAX(box.right - box.left, 0), MAX(box.bottom - box.top, 0));
    glClear(what);
}

/* Wipes what the last frame drew, except where a flat field is about to cover it. */
static void clear(gl_renderer *gl, const scene *s, int target, bool mesh)
{
    const float *background = scene_background(s->light);
    if (gl->light != s->light)
        gl->drawn_on[PICTURE] = gl->drawn_on[SAMPLED] = footprint_everything(s);
    gl->light = s->light;
    glClearColor(background[0], background[1], background[2], background[3]);
    const footprint before = gl->drawn_on[target], now = footprint_of(s);
    glEnable(GL_SCISSOR_TEST);
    for (int i = 0; i < before.count; i++)
        if (!footprint_hides(&now, s, before.boxes[i]))
            clear_box(s, before.boxes[i], GL_COLOR_BUFFER_BIT);
    for (int i = 0; mesh && i < s->layer_count; i++)
        clear_box(s, now.boxes[i], GL_DEPTH_BUFFER_BIT);
    glDisable(GL_SCISSOR_TEST);
    gl->drawn_on[target] = gl->drawn_on[PICTURE] = now;
}

/* Every pixel that we draw is opaque. A GPU whose graphics engine has hung gives zeros, and no error. */
static bool really_drew(renderer *r, const uint8_t *pixel)
{
    if (pixel[3] != 255)
        TEXT_SET(r->error,
                 "the GPU took the frame but drew nothing; its graphics engine may be stuck after a kernel "
                 "fault, in this process or an earlier one, until the machine restarts");
    return pixel[3] == 255;
}

static bool gl_draw(renderer *r, const scene *s)
{
    gl_renderer *gl = (gl_renderer *)r;
    if (!fit_targets(gl, s))
        return false;
    for (const scene_layer *l = s->layers; l < s->layers + s->layer_count; l++) {
        const int program = l->shape == SHAPE_FLAT ? FLAT : MESH;
        if (l->rich && !gl->programs[program][true] && !build_program(gl, program, true))
            return false;
    }
    const bool mesh = scene_has_mesh(s);
    const int target = mesh ? mesh_target(gl) : PICTURE;
    glBindFramebuffer(GL_FRAMEBUFFER, gl->framebuffers[target]);
    clear(gl, s, target, mesh);
    for (int layer = 0; layer < s->layer_count; layer++)
        if (s->layers[layer].shape != SHAPE_NONE)
            draw_layer(gl, s, layer);
    if (target != PICTURE)
        copy_picture(gl, gl->framebuffers[target], gl->framebuffers[PICTURE]);
    if (s->overlay_count)
        draw_overlay(gl, s);
    glFinish();
    uint8_t corner[4] = {0, 0, 0, 255};
    if (!gl->proven) {
        glBindFramebuffer(GL_READ_FRAMEBUFFER, gl->framebuffers[PICTURE]);
        glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, corner);
    }
    return gl->proven = no_error(r, "drawing") && really_drew(r, corner);
}

static bool gl_fetch(renderer *r)
{
    gl_renderer *gl = (gl_renderer *)r;
    const GLsizeiptr bytes = (GLsizeiptr)4 * gl->width * gl->height;
    glBindFramebuffer(GL_READ_FRAMEBUFFER, gl->framebuffers[PICTURE]);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, gl->buffers[FETCHED]);
    if (bytes > gl->fetched_bytes)
        glBufferData(GL_PIXEL_PACK_BUFFER, bytes, NULL, GL_STREAM_READ);
    glReadPixels(0, 0, gl->width, gl->height, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    glFinish();
    const bool done = no_error(r, "reading the picture back");
    gl->fetched_bytes = done ? MAX(bytes, gl->fetched_bytes) : 0;
    return done;
}

static bool gl_read(renderer *r, uint8_t *to, int channels)
{
    gl_renderer *gl = (gl_renderer *)r;
    const size_t width = (size_t)gl->width, height = (size_t)gl->height;
    glBindBuffer(GL_PIXEL_PACK_BUFFER, gl->buffers[FETCHED]);
    const uint8_t *from =
        glMapBufferRange(GL_PIXEL_PACK_BUFFER, 0, (GLsizeiptr)(4 * width * height), GL_MAP_READ_BIT);
    const bool drew = from && really_drew(r, from);
    for (size_t y = 0; drew && y < height; y++)
        renderer_copy_row(to + y * width * (size_t)channels, channels, from + 4 * width * (height - 1 - y),
                          width);
    if (from)
        glUnmapBuffer(GL_PIXEL_PACK_BUFFER);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    return no_error(r, "reading the picture back") && drew;
}

static bool gl_present(renderer *r)
{
    gl_renderer *gl = (gl_renderer *)r;
    copy_picture(gl, gl->framebuffers[PICTURE], 0);
    canvas_swap(r->canvas);
    return no_error(r, "presenting");
}

const renderer_api renderer_gl = {.name = "gl",
                                  .graphics = FSC_GRAPHICS_GL,
                                  .size = sizeof(gl_renderer),
                                  .open = gl_open,
                                  .close = gl_close,
                                  .draw = gl_draw,
                                  .fetch = gl_fetch,
                                  .read = gl_read,
                                  .present = gl_present};
