/* A plot's history, against the values that it was given. */
#include "view/curve.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static double value_at(long long index)
{
    return index % 1000 == 999 || (index >= 2048 && index < 3072) ? NAN : sin((double)index * (double)index);
}

static void each_point_has_the_mean_and_extremes_of_its_values(void **state)
{
    static const long long lengths[] = {1, HISTORY_POINTS, HISTORY_POINTS + 1, 4096, 100001};
    static history h;
    (void)state;
    for (size_t run = 0; run < COUNT(lengths); run++) {
        h = (history){0};
        for (long long i = 0; i < lengths[run]; i++)
            history_add(&h, 10 + 3 * (double)i, value_at(i));
        const long long span = 1LL << h.merges;
        assert_int_equal(h.count, (lengths[run] + span - 1) / span);
        assert_true(h.first_x == 10 && h.last_x == 10 + 3 * (double)(lengths[run] - 1));
        for (int point = 0; point < h.count; point++) {
            const long long first = point * span, end = MIN(first + span, lengths[run]);
            double low = NAN, high = NAN, sum = 0, finite = 0;
            for (long long i = first; i < end; i++) {
                low = fmin(low, value_at(i));
                high = fmax(high, value_at(i));
                sum += isnan(value_at(i)) ? 0 : value_at(i);
                finite += !isnan(value_at(i));
            }
            const curve_point p = h.points[point];
            assert_true(fabs(p.x - (10 + 1.5 * (double)(first + end - 1))) < 1e-6);
            assert_int_equal(p.has_gap, finite < (double)(end - first));
            assert_true(finite == 0 ? isnan(p.mean)
                                    : p.low == low && p.high == high && fabsl(p.mean - sum / finite) < 1e-12);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_point_has_the_mean_and_extremes_of_its_values)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
