/* Reads results files, line by line, into a record for each run. */
#ifndef GPUVET_RESULTS_READER_H
#define GPUVET_RESULTS_READER_H

#include "results/record.h"

/*
 * The runs of one file, as struct run_record: at least one. A file that is cut short or damaged
 * gives an incomplete run; one that holds no gpuvet run gives an error, which lacks the path.
 * Detail is the series, and the measurements besides rates. It is far slower to read.
 */
GPtrArray *results_read_file(const char *path, bool wants_detail, GError **error);

#endif
