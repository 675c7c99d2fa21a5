# Writes fieldscope.1 around the program's own --help, so that the two cannot disagree.
execute_process(COMMAND ${PROGRAM} --help OUTPUT_VARIABLE help RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "${PROGRAM} --help failed")
endif()
string(REPLACE "-" "\\-" help "${help}")
string(REGEX REPLACE "\n\n([A-Z][a-z ]+)\n" "\n.fi\n.SS \\1\n.nf\n" help "${help}")
configure_file(${CMAKE_CURRENT_LIST_DIR}/fieldscope.1.in fieldscope.1 @ONLY)
