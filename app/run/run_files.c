#include "run_files.h"

_Static_assert(OUT_KINDS <= MOST_OUTPUTS, "the list holds every output");
_Static_assert(3 + MOST_STARTS <= MOST_INPUTS, "and every input");

void run_files_list(const run_settings *settings, file_list *out)
{
    const simulation_settings *from = &settings->simulation;
    const output_settings *to = &settings->outputs;
    /* A run may write its state back to where that came from, unless that was one slice of many. */
    *out = (file_list){
        .outputs = {[OUT_FRAMES] = {"dump-frames", to->frames, FORMAT_PNG},
                    [OUT_FIELD] = {"dump-field", to->field, FORMAT_NPY, from->slice == UNSET ? "init" : NULL},
                    [OUT_SHOWN] = {"dump-shown", to->shown, FORMAT_NPY},
                    [OUT_VERTICES] = {"dump-vertices", to->vertices, FORMAT_NPY},
                    [OUT_VIDEO] = {"record", to->video, FORMAT_VIDEO},
                    [OUT_CHECKPOINT] = {"checkpoint", to->checkpoint, FORMAT_NPZ, "resume"},
                    [OUT_REPORT] = {"report", to->report, FORMAT_JSON},
                    [OUT_SERIES] = {"series", to->series, FORMAT_CSV}}};
    file_list_add_input(out, "source", equation_is_builtin(from->source) ? "" : from->source);
    file_list_add_input(out, "init", from->init);
    file_list_add_input(out, "resume", from->resume);
    for (int i = 0; i < from->starts.count; i++)
        file_list_add_input(out, "named init", from->starts.items[i].file);
}
