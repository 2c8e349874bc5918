#include "base/pages.h"

#include <stdatomic.h>
#include <sys/mman.h>

#include "base/macros.h"
#include "base/parallel.h"

enum {
	// At a fault, Linux maps this much of a file.
	FAULT_AROUND = 64 * 1024,
	// This is a multiple of every size of page.
	STRETCH_SIZE = 2 * 1024 * 1024,
	// This is MADV_POPULATE_WRITE, which older C libraries do not define.
	POPULATE_WRITE = 23,
};

// The whole and aligned stretches among some bytes.
struct stretches {
	const uint8_t *start;
	size_t count;
};

struct job {
	struct stretches input, output;
	void (*pass)(void *);
	void *data;
	atomic_bool has_passed;
};

static struct stretches stretches_of(struct pg_bytes bytes)
{
	bytes = pg_bytes_from(bytes, -(uintptr_t)bytes.data % STRETCH_SIZE);
	return (struct stretches){bytes.data, bytes.size / STRETCH_SIZE};
}

static void *stretch_at(struct stretches stretches, size_t number)
{
	return (void *)(stretches.start + number * STRETCH_SIZE);
}

static void map_stretch(const volatile uint8_t *stretch)
{
	for (size_t at = 0; at < STRETCH_SIZE; at += FAULT_AROUND)
		(void)stretch[at];
}

// The first task is the pass. The others map the input from the back, to keep out of its way. A
// pass that writes is slower than they are, so they map its output from the front and stay ahead.
static void pass_or_map(void *data, size_t task, size_t worker, struct pg_arena *scratch)
{
	struct job *job = data;

	(void)worker;
	(void)scratch;
	if (task == 0) {
		job->pass(job->data);
		job->has_passed = true;
	}
	if (!job->has_passed && task <= job->input.count)
		map_stretch(stretch_at(job->input, job->input.count - task));
	if (!job->has_passed && task <= job->output.count)
		madvise(stretch_at(job->output, task - 1), STRETCH_SIZE, POPULATE_WRITE);
}

void pg_map_pages_during(struct pg_bytes input, struct pg_bytes output, void (*pass)(void *),
			 void *data)
{
	struct job job = {stretches_of(input), stretches_of(output), pass, data, false};

	// What is not in the page cache yet is then read into huge pages, which this run and later
	// ones map in a fraction of the time.
	if (job.input.count)
		madvise(stretch_at(job.input, 0), job.input.count * STRETCH_SIZE, MADV_HUGEPAGE);
	pg_run_tasks(pass_or_map, &job, 1 + PG_MAX(job.input.count, job.output.count),
		     pg_workers_for_pass(input.size));
}

static void drop(void *stretches, size_t task, size_t worker, struct pg_arena *scratch)
{
	(void)worker;
	(void)scratch;
	madvise(stretch_at(*(struct stretches *)stretches, task), STRETCH_SIZE, MADV_DONTNEED);
}

void pg_drop_pages(struct pg_bytes bytes)
{
	struct stretches stretches = stretches_of(bytes);

	pg_run_tasks(drop, &stretches, stretches.count, pg_workers_for_pass(bytes.size));
}
