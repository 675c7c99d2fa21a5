/* Runs an equation with no window: how the energy of two separating phases depends on their mixture. */
#include <fieldscope/field.h>

#include <stdio.h>

int main(void)
{
    puts("mixture,energy");
    for (int tenths = 0; tenths <= 5; tenths++) {
        const fsc_parameter mixture = {"mixture", tenths / 10.0};
        fsc_field *field = fsc_field_open(&(fsc_field_desc){.source = "cahn-hilliard",
                                                            .width = 128,
                                                            .height = 128,
                                                            .parameters = &mixture,
                                                            .parameter_count = 1});
        double energy = 0;
        const bool measured = field && fsc_field_step(field, 5000) == FSC_OK &&
                              fsc_field_measure(field, "energy", &energy) == FSC_OK;
        fsc_field_close(field);
        if (!measured)
            return 1; /* a diagnostic has said why */
        printf("%g,%.1f\n", mixture.value, energy);
    }
    return 0;
}
