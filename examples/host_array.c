/* The three calls, on an array in host memory; a device pointer would do just as well.
 *
 *     cc host_array.c $(pkg-config --cflags --libs fieldscope) -lm && ./a.out [FRAME.png]
 *
 * Like all the examples, given a path it runs briefly without a window and saves a picture. */
#include <fieldscope/view.h>

#include <math.h>

enum { NX = 200, NY = 150 };
static float pressure[NY][NX];

static void advance(int step)
{
    for (int y = 0; y < NY; y++)
        for (int x = 0; x < NX; x++) {
            const float r = hypotf((float)x - 0.5F * NX, (float)y - 0.5F * NY);
            pressure[y][x] = cosf(0.3F * r - 0.001F * (float)step) * expf(-0.02F * r);
        }
}

int main(int argc, char **argv)
{
    const bool brief = argc > 1;
    fsc_view *view = fsc_view_open(&(fsc_view_desc){.title = "pressure", .headless = brief});
    if (!view)
        return 1;
    int step = 0;
    do
        advance(step++);
    while (fsc_view_show(view, &(fsc_array){.data = pressure, .width = NX, .height = NY}) && !brief);
    const bool failed = brief && fsc_view_save(view, argv[1]) != FSC_OK;
    fsc_view_close(view);
    return failed;
}
