/* How a source is shown, and how people spell that. */
#ifndef FSC_LOOK_H
#define FSC_LOOK_H

#include "base/parse.h"
#include "camera.h"
#include "scale.h"

#define DEFAULT_RELIEF 0.14
#define MOST_OPACITY 1000.0
#define MOST_TRACERS 16000000

extern const char *const view_mode_names[8];
extern const char *const reduce_names[4];
extern const char *const scale_names[3];
extern const char *const profile_names[3];

typedef enum { PROFILE_OFF, PROFILE_ROW, PROFILE_COLUMN } profile_kind;

typedef struct {
    number low, high; /* equal for an automatic range */
    colour_scale scale;
    double relief;
    double arrow_scale; /* the value of the longest arrow; 0 to go by those in sight */
    double tracer_step; /* cells that a flow of 1 covers in a step or frame; 0 if that is not known */
    double percents[2]; /* that an automatic range is between; equal for the extremes */
    double level;       /* of an isosurface */
    double opacity;
    double clip[3][2], cuts[3]; /* shares of a box's sides: the part that is seen, and where the slices are */
    double box[3];              /* its sides, of which the longest is 1; 0 to go by the extent */
    int axis;                   /* that the keys move a slice or the clip along */
    bool has_level;
    double extent[3][2]; /* x, y and z, at the outer edges of the first and last cells; equal for no axes */
    camera camera;
    fsc_view_mode mode;
    int colormap;
    int reduce;
    profile_kind profile;
    int profile_at;   /* its row or column; negative for the middle one */
    int tracer_count; /* 0 to suit the picture */
    bool hides_tracers;
    bool counts_cells; /* the axes do, in place of an extent */
    bool shares_range; /* with the other panes that do, while it is automatic */
    bool light;
    char label[64];
} look;

#define DEFAULT_LOOK                                                                                         \
    ((look){.relief = DEFAULT_RELIEF,                                                                        \
            .camera = CAMERA_HOME,                                                                           \
            .profile_at = -1,                                                                                \
            .opacity = 1,                                                                                    \
            .clip = {{0, 1}, {0, 1}, {0, 1}},                                                                \
            .cuts = {0.5, 0.5, 0.5},                                                                         \
            .axis = 2})

/* A look of which only some parts were asked for; a field file may suggest the others. */
typedef struct {
    look look;
    bool has_mode, has_colormap, has_range, has_relief, has_scale, has_label;
    bool has_level; /* also where that is "auto", unlike the look's own has_level */
} look_choices;

look_choices look_all_chosen(look l);

/* These return what they expect if the text is not that, and otherwise NULL. */
const char *look_read_mode(reading *r, look_choices *out);
const char *look_read_colormap(reading *r, look_choices *out);
const char *look_read_range(reading *r, look_choices *out);
const char *look_read_reduce(reading *r, look_choices *out);
const char *look_read_relief(reading *r, look_choices *out);
const char *look_read_camera(reading *r, look_choices *out);
const char *look_read_scale(reading *r, look_choices *out);
const char *look_read_extent(reading *r, look_choices *out);
const char *look_read_label(reading *r, look_choices *out);
const char *look_read_theme(reading *r, look_choices *out);
const char *look_read_arrow_scale(reading *r, look_choices *out);
const char *look_read_tracer_count(reading *r, look_choices *out);
const char *look_read_tracer_step(reading *r, look_choices *out);
const char *look_read_level(reading *r, look_choices *out);
const char *look_read_opacity(reading *r, look_choices *out);
const char *look_read_clip(reading *r, look_choices *out);
const char *look_read_box(reading *r, look_choices *out);
const char *look_read_cuts(reading *r, look_choices *out);
const char *look_read_profile(reading *r, look_choices *out);

/* The one of those that an option of that name has; NULL if there is none. */
typedef const char *(*look_reader)(reading *r, look_choices *out);
look_reader look_find_reader(const char *name);
#define LOOK_SETTINGS                                                                                        \
    "view, colormap, range, scale, reduce, relief, camera, extent, label, theme, profile, arrow-scale, "     \
    "tracer-count, tracer-step, level, opacity, clip, cuts, box"

bool look_has_axes(const look *l);
bool look_is_clipped(const look *l);
bool look_draws_alike(const look *a, const look *b); /* wherever the pointer has put their profiles */
/* How far, and which way, one unit of a vector's part goes. Without an extent for both axes, y is up. */
double look_cells_per_unit(const look *l, const stage *on, int axis);
void look_suit_angles(look *l); /* a cyclic map over one turn */
/* Frees the colours, for another quantity. */
void look_forget_values(look *l);
/* Takes over what the panes of one picture have in common: all but colours, scale, label and a profile's
 * place. */
void look_share(look *l, const look *from);

look look_combine(const look_choices *asked, const look_choices *suggested);

#endif
