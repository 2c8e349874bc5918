// --report: a trace is read and printed as it comes.
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "cli/printer.h"

// Writes the entries of a report to `run->output`. `end` may be NULL.
struct report_format {
	void (*add)(struct run *run, const struct probegen_record *entry);
	void (*end)(struct run *run);
};

// report_formats.c
extern const struct report_format text_report, folded_report;
// json.c
extern const struct report_format json_report;

// NULL where a report has no such format.
const struct report_format *report_format_of(enum format format);

// Once the specs are defined. False, after a message, if the trace or the output is unusable.
bool report_trace(struct run *run);

#endif
