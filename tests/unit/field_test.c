/* field.h from C: handles, loans and the stop flag, where the sanitizers can watch them. */
#include <fieldscope/field.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

enum { WIDTH = 7, HEIGHT = 5, CELLS = WIDTH * HEIGHT };

static struct {
    char rule[64];
    fsc_field *to_close;
} heard;

static void hear(void *user, const fsc_diagnostic *diagnostic)
{
    (void)user;
    snprintf(heard.rule, sizeof heard.rule, "%s", diagnostic->rule);
    fsc_field_close(heard.to_close);
    heard.to_close = NULL;
}

static fsc_field *open_heat(const volatile int *stop)
{
    static short spike[HEIGHT][WIDTH] = {[2] = {[3] = 100}};
    const fsc_start start = {"u", &(fsc_array){spike, WIDTH, HEIGHT, FSC_INT16}};
    fsc_field *field = fsc_field_open(&(fsc_field_desc){
        .source = "heat", .starts = &start, .start_count = 1, .stop = stop, .on_diagnostic = hear});
    assert_non_null(field);
    return field;
}

static float middle_of(fsc_loan *loan)
{
    float values[CELLS];
    assert_int_equal(fsc_loan_read(loan, values, CELLS), FSC_OK);
    return values[CELLS / 2];
}

static void loans_share_until_a_step_and_outlive_the_field(void **state)
{
    (void)state;
    fsc_field *field = open_heat(NULL);
    fsc_array first, second;
    fsc_loan *start = fsc_field_borrow(field, "u", &first), *again = fsc_field_borrow(field, NULL, &second);
    assert_ptr_equal(first.data, second.data);
    assert_int_equal(first.row_stride, 8 * sizeof(float));
    assert_int_equal(fsc_field_step(field, 2), FSC_OK);
    fsc_loan_return(again);
    fsc_loan *later = fsc_field_borrow(field, "u", &second);
    assert_ptr_not_equal(first.data, second.data);
    fsc_field_close(field);
    assert_float_equal(middle_of(start), 100, 0);
    assert_float_equal(middle_of(later), 100 * (0.2 * 0.2 + 4 * 0.2 * 0.2), 1e-4);
    fsc_loan_return(later);
    assert_float_equal(middle_of(start), 100, 0);
    fsc_loan_return(start);
}

static void stale_handles_are_refused(void **state)
{
    (void)state;
    fsc_field *field = open_heat(NULL);
    fsc_array array;
    float values[CELLS];
    fsc_loan *loan = fsc_field_borrow(field, "u", &array);
    assert_int_equal(fsc_loan_read(loan, values, CELLS - 1), FSC_ERROR_ARGUMENT);
    fsc_loan_return(loan);
    fsc_loan_return(loan);
    assert_int_equal(fsc_loan_read(loan, values, CELLS), FSC_ERROR_MISUSE);
    fsc_field_close(field);
    fsc_field_close(field);
    assert_int_equal(fsc_field_step(field, 1), FSC_ERROR_MISUSE);
    assert_null(fsc_field_borrow(NULL, "u", &array));
}

static void the_stop_flag_ends_a_step(void **state)
{
    (void)state;
    volatile int stop = 0;
    fsc_field *field = open_heat(&stop);
    fsc_field_info info;
    assert_int_equal(fsc_field_step(field, 3), FSC_OK);
    stop = 1;
    assert_int_equal(fsc_field_step(field, 1000000000000), FSC_OK);
    assert_int_equal(fsc_field_query(field, &info), FSC_OK);
    assert_int_equal(info.steps, 3);
    fsc_field_close(field);
}

static void a_callback_hears_mistakes_and_may_close_the_field(void **state)
{
    (void)state;
    fsc_field *field = open_heat(NULL);
    double value;
    assert_int_not_equal(fsc_field_write(field, "u", &(fsc_array){NULL, WIDTH, HEIGHT}), FSC_OK);
    assert_string_equal(heard.rule, "bad-array");
    heard.to_close = field;
    assert_int_equal(fsc_field_measure(field, "mass", &value), FSC_ERROR_ARGUMENT);
    assert_string_equal(heard.rule, "bad-argument");
    assert_null(fsc_field_name(field, FSC_NAMES_CHANNELS, 0));

    heard.rule[0] = '\0';
    assert_null(fsc_field_open(
        &(fsc_field_desc){.source = "heat", .width = 1LL << 30, .height = 1LL << 30, .on_diagnostic = hear}));
    assert_string_equal(heard.rule, "out-of-memory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(loans_share_until_a_step_and_outlive_the_field),
                                       cmocka_unit_test(stale_handles_are_refused),
                                       cmocka_unit_test(the_stop_flag_ends_a_step),
                                       cmocka_unit_test(a_callback_hears_mistakes_and_may_close_the_field)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
