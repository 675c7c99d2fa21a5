/* Drawing. Everything about a picture is decided in the scene; a renderer only makes its API's calls. */
#ifndef FSC_RENDERER_H
#define FSC_RENDERER_H

#include "canvas.h"

#include <fieldscope/interop.h>

#define SCENE_VERTEX_BYTES 16 /* x, y, value and light */
#define COLORMAP_ENTRIES 256
#define MOST_LAYERS 16
/* Striped, since any one grey is also a value in some colour map. */
#define ABSENT_COLOUR 0.3F, 0.32F, 0.36F
#define ABSENT_STRIPES 0.16F
#define DOT_CORNERS 8 /* a point is a small strip of this many vertices */

typedef enum { SHAPE_NONE, SHAPE_FLAT, SHAPE_STRIP, SHAPE_LINES, SHAPE_DOTS, SHAPE_PIXELS } scene_shape;

/* Laid out as the shaders' constant block, in both languages. */
typedef struct {
    float transform[4][4]; /* columns; from (x, y, place in the colour range) to OpenGL's clip space */
    float range[4];        /* fsc_scale's two numbers, then a dot's radius across and down in clip space */
    float rectangle[4];    /* flat: left, top, right and bottom, in pixels */
    float grid[4];         /* columns, rows, then the tile's width and height */
    /* 1 if a value is a packed colour; 1 if it packs a colour and a height; for OpenGL, the picture's height
     */
    float style[4];
    float absent[4];   /* the colour of absent cells, then how much lighter its stripes are */
    int32_t origin[4]; /* for OpenGL to fill in: the tile's corner in the window, then the first vertex */
} scene_constants;

typedef struct {
    int left, top, right, bottom;
} pixel_box;

static inline bool pixel_box_holds(pixel_box box, const double pixel[2])
{
    return pixel[0] >= box.left && pixel[0] < box.right && pixel[1] >= box.top && pixel[1] < box.bottom;
}

typedef struct {
    float x, y; /* pixels from the top left */
    float u, v;
    uint8_t colour[4];
} overlay_vertex;

/* Data that is uploaded again only when its version changes. */
typedef struct {
    const void *data;
    size_t count;
    uint64_t version;
} scene_data;

static inline bool scene_data_changed(const scene_data *data, uint64_t *uploaded)
{
    const bool changed = data->data && data->version != *uploaded;
    if (changed)
        *uploaded = data->version;
    return changed;
}

/* A run of the vertex buffer, drawn in a tile of the picture as if that were all of it. */
typedef struct {
    pixel_box tile;
    scene_shape shape;
    bool rich; /* it may have absent cells, or a style */
    int first; /* vertex */
    int columns, rows;
    int cells[2]; /* the vertices' x and y lie between 0 and these */
    scene_constants constants;
    scene_data indices;  /* of uint32_t */
    scene_data colormap; /* COLORMAP_ENTRIES of RGBA */
} scene_layer;

typedef struct {
    int width, height;
    bool light; /* its background is white */
    fsc_native vertices;
    scene_layer layers[MOST_LAYERS]; /* in tiles that do not overlap */
    int layer_count;
    scene_data atlas;              /* count x count coverage bytes */
    const overlay_vertex *overlay; /* triangles */
    size_t overlay_count;
} scene;

static inline bool scene_has_mesh(const scene *s)
{
    for (int i = 0; i < s->layer_count; i++)
        if (s->layers[i].shape != SHAPE_NONE && s->layers[i].shape != SHAPE_FLAT)
            return true;
    return false;
}

static inline scene_constants scene_overlay_constants(const scene *s)
{
    return (scene_constants){.grid = {0, 0, (float)s->width, (float)s->height}};
}

static inline const float *scene_background(bool is_light)
{
    static const float dark[4] = {0.0627F, 0.0706F, 0.0941F, 1}, light[4] = {1, 1, 1, 1};
    return is_light ? light : dark;
}

typedef struct renderer renderer;

/* Functions that return bool leave the reason in renderer.error. */
typedef struct {
    const char *name; /* as --graphics spells it */
    fsc_graphics graphics;
    size_t size; /* of the renderer's own struct, which starts with a `renderer` */
    bool (*open)(renderer *r);
    void (*close)(renderer *r);                /* also after an open that failed */
    bool (*draw)(renderer *r, const scene *s); /* off screen; returns when it is done */
    bool (*fetch)(renderer *r); /* the last draw, off the GPU, so that reading it then needs only the CPU */
    bool (*read)(renderer *r, uint8_t *to,
                 int channels); /* what was fetched: RGB or RGBA, from the top left */
    bool (*present)(renderer *r);
} renderer_api;

struct renderer {
    const renderer_api *api;
    const canvas *canvas;
    void *d3d_device;
    bool software;
    int max_side;
    char error[512];
};

extern const renderer_api renderer_gl;
#ifdef _WIN32
extern const renderer_api renderer_d3d11;
#endif

const renderer_api *renderer_find(fsc_graphics graphics); /* NULL if this build lacks it */
fsc_status renderer_open(const renderer_api *api, const canvas *c, renderer **out, failure *why);
void renderer_close(renderer *r); /* accepts NULL */

void renderer_copy_row(uint8_t *to, int channels, const uint8_t *rgba, size_t width);

/* Smooth edges where they are cheap. Headless frames go without, so that they compare across machines. */
static inline int renderer_samples(const renderer *r)
{
    return r->software || (r->canvas->desc.headless && !r->canvas->desc.smooth) ? 1 : 4;
}

#endif
