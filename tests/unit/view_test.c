/* Panes, sliders and plots, as a C program has them. */
#include <fieldscope/view.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum { WIDTH = 8, HEIGHT = 4 };
static char said[2048];
static const float ramp[2] = {0, 1}, larger[2] = {10, 0};
static const fsc_array first = {ramp, 2, 1}, second = {larger, 2, 1}, narrow = {ramp, 1, 1};

static void hear(void *user, const fsc_diagnostic *diagnostic)
{
    (void)user;
    snprintf(said, sizeof said, "%s", diagnostic->message);
}

static int open_view(void **state)
{
    *state = fsc_view_open(&(fsc_view_desc){.headless = 1,
                                            .width = WIDTH,
                                            .height = HEIGHT,
                                            .mode = FSC_VIEW_FLAT,
                                            .colormap = "gray",
                                            .no_hud = 1,
                                            .on_diagnostic = hear});
    return *state == NULL;
}

static int close_view(void **state)
{
    fsc_view_close(*state);
    return 0;
}

/* The grey of each of the four cells of two panes. */
static void assert_greys(fsc_view *view, const int expected[4])
{
    unsigned char rgb[HEIGHT][WIDTH][3];
    assert_int_equal(fsc_view_read(view, &rgb[0][0][0], sizeof rgb, NULL, NULL), FSC_OK);
    for (size_t cell = 0; cell < 4; cell++)
        assert_int_equal(rgb[HEIGHT / 2][2 * cell][0], expected[cell]);
}

static void a_panes_own_setting_wins_until_it_is_taken_away(void **state)
{
    fsc_view *view = *state;
    fsc_pane panes[] = {{&first, "a"}, {&second, "b", .colormap = "gray_r"}};
    assert_true(fsc_view_show_panes(view, panes, 2));
    assert_greys(view, (int[]){0, 255, 0, 255});
    assert_int_equal(fsc_view_set(view, "colormap", "gray"), FSC_OK);
    assert_int_equal(fsc_view_set(view, "range", "1:10"), FSC_OK);
    assert_true(fsc_view_offer_panes(view, panes, 2));
    assert_greys(view, (int[]){0, 0, 0, 255});
    panes[0].range = "auto";
    panes[1].colormap = NULL;
    assert_true(fsc_view_hold_panes(view, panes, 2));
    assert_greys(view, (int[]){0, 255, 255, 0});
    assert_true(fsc_view_show(view, &first));
    assert_greys(view, (int[]){0, 0, 0, 0});
}

static void assert_refused(fsc_view *view, const fsc_pane *panes, size_t count, const char *words)
{
    assert_false(fsc_view_show_panes(view, panes, count));
    assert_non_null(strstr(said, words));
}

static void components_lie_side_by_side_unless_they_are_given_a_stride(void **state)
{
    fsc_view *view = fsc_view_open(
        &(fsc_view_desc){.headless = 1, .width = 2, .height = 1, .no_hud = 1, .on_diagnostic = hear});
    const unsigned char interleaved[] = {10, 20, 30, 40, 50, 60}, planar[] = {10, 40, 20, 50, 30, 60};
    const fsc_array first = {interleaved, 2, 1, FSC_UINT8}, second = {planar, 2, 1, FSC_UINT8};
    const fsc_pane panes[] = {{&first, .kind = FSC_KIND_RGB},
                              {&second, .kind = FSC_KIND_RGB, .component_stride = 2}};
    (void)state;
    for (size_t i = 0; i < 2; i++) {
        unsigned char pixels[6];
        assert_true(fsc_view_show_panes(view, &panes[i], 1));
        assert_int_equal(fsc_view_read(view, pixels, sizeof pixels, &(int){0}, &(int){0}), FSC_OK);
        assert_memory_equal(pixels, interleaved, sizeof pixels);
    }
    assert_refused(view, &(fsc_pane){&first, .kind = FSC_KIND_RGB, .components = 5}, 1, "cannot have 5");
    assert_refused(view, &(fsc_pane){&first, .kind = (fsc_kind)9}, 1, "no fsc_kind");
    assert_refused(view, &(fsc_pane){&first, .kind = FSC_KIND_RGB, .component_stride = 1LL << 46}, 1,
                   "not all readable");
    fsc_view_close(view);
}

static void a_bad_pane_is_named_and_changes_nothing(void **state)
{
    fsc_view *view = *state;
    const fsc_pane good[FSC_MAX_PANES + 1] = {{&first}, {&second}};
    assert_true(fsc_view_show_panes(view, good, 2));
    assert_refused(view, NULL, 2, "1 to 16 panes");
    assert_refused(view, good, 0, "not 0");
    assert_refused(view, good, FSC_MAX_PANES + 1, "not 17");
    assert_refused(view, good, 3, "pane 2: the array's data is a null pointer");
    assert_refused(view, (fsc_pane[]){{&first, .colormap = "gray_r"}, {&first, "b", .scale = "x"}}, 2,
                   "pane 1 (b): scale 'x'");
    assert_refused(view, &(fsc_pane){&first, .arrow_x = &first}, 1,
                   "the arrows' y: the array's data is a null");
    assert_refused(view, &(fsc_pane){&first, .arrow_x = &narrow, .arrow_y = &first}, 1,
                   "the arrows' x: it is 1 x 1");
    assert_true(fsc_view_show_panes(view, good, 2));
    assert_greys(view, (int[]){0, 255, 255, 0});
}

static void sliders_and_plots_have_limits(void **state)
{
    fsc_view *view = *state;
    char name[80];
    for (int i = 0; i <= 32; i++) {
        snprintf(name, sizeof name, "number %d", i);
        assert_int_equal(fsc_view_slider(view, name, 0, 99, i), i < 32 ? FSC_OK : FSC_ERROR_ARGUMENT);
        assert_int_equal(fsc_view_plot(view, name, NAN, i), i < 32 ? FSC_OK : FSC_ERROR_ARGUMENT);
    }
    assert_non_null(strstr(said, "at most 32 plots"));
    assert_int_equal(fsc_view_slider(view, "number 7", 0, 1, 2), FSC_ERROR_ARGUMENT);
    assert_int_equal(fsc_view_slider(view, "number 7", 1, 1, 1), FSC_ERROR_ARGUMENT);
    assert_int_equal(fsc_view_slider(view, "number 7", 0, 1, NAN), FSC_ERROR_ARGUMENT);
    assert_true(fsc_view_slider_value(view, "number 7") == 7);
    assert_true(isnan(fsc_view_slider_value(view, "number 32")));
    assert_int_equal(fsc_view_plot(view, NULL, 1, 1), FSC_ERROR_ARGUMENT);
    snprintf(name, sizeof name, "%064d", 0);
    assert_int_equal(fsc_view_plot(view, name, 1, 1), FSC_ERROR_ARGUMENT);
    assert_non_null(strstr(said, "1 to 63 bytes"));
    assert_int_equal(fsc_view_set(view, "hud", "on"), FSC_OK);
    assert_true(fsc_view_show(view, &first));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_panes_own_setting_wins_until_it_is_taken_away, open_view,
                                        close_view),
        cmocka_unit_test(components_lie_side_by_side_unless_they_are_given_a_stride),
        cmocka_unit_test_setup_teardown(a_bad_pane_is_named_and_changes_nothing, open_view, close_view),
        cmocka_unit_test_setup_teardown(sliders_and_plots_have_limits, open_view, close_view)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
