/* A host with no display: open the address that it prints, and press Q there to end it. */
#include <fieldscope/view.h>

#include <math.h>

enum { SIDE = 128 };

int main(void)
{
    static float ripple[SIDE][SIDE];
    fsc_view *view =
        fsc_view_open(&(fsc_view_desc){.title = "ripple", .mode = FSC_VIEW_FLAT, .serve = FSC_SERVE(0)});
    if (!view)
        return 1;
    double time = 0;
    do {
        time += 1e-3;
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++)
                ripple[y][x] = (float)sin(hypot(x - SIDE / 2.0, y - SIDE / 2.0) / 4 - time);
    } while (fsc_view_show(view, &(fsc_array){.data = ripple, .width = SIDE, .height = SIDE}));
    const fsc_status status = fsc_view_status(view, NULL, 0);
    fsc_view_close(view);
    return status != FSC_OK;
}
