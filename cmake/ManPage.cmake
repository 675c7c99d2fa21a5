# Writes fieldscope.1 around the program's own --help, so that the two cannot disagree.
execute_process(COMMAND ${PROGRAM} --help OUTPUT_VARIABLE help RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "${PROGRAM} --help failed")
endif()
# The options become a tagged list, which fills to any width. Their text starts in column 36.
string(REPEAT "[^\n]" 31 usage)
string(REGEX REPLACE "\n  (--${usage})([^\n]*)" "\n.TP\n.fi\n.B \\1\n\\2" help "${help}")
string(REGEX REPLACE " +\n" "\n" help "${help}")
string(REPLACE "-" "\\-" help "${help}")
string(REGEX REPLACE "\n\n([A-Z][a-z ]+)\n" "\n.fi\n.SS \\1\n.nf\n" help "${help}")
configure_file(${CMAKE_CURRENT_LIST_DIR}/fieldscope.1.in fieldscope.1 @ONLY)
