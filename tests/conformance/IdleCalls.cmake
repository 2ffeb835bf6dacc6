# cmake -DNM=... -DPLUGINS=... -DOUTPUT=... -P: writes a weak function that returns success for each
# HIP call that the plug-ins make.
cmake_minimum_required(VERSION 3.22)

execute_process(COMMAND ${NM} --dynamic --undefined-only ${PLUGINS} OUTPUT_VARIABLE symbols
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " (__)?hip(rtc)?[A-Z][A-Za-z0-9_]*" calls "${symbols}")
list(REMOVE_DUPLICATES calls)
# Like HIP 6.4, it lacks this one.
list(REMOVE_ITEM calls " hipOccupancyAvailableDynamicSMemPerBlock")
set(text "")
foreach(call IN LISTS calls)
  string(APPEND text "int${call}(void);\n__attribute__((weak)) int${call}(void) { return 0; }\n")
endforeach()
file(WRITE ${OUTPUT} "${text}")
