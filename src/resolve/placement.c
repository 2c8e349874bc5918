#include "resolve/placement.h"

#include "base/text.h"
#include "target/flow.h"

// Bounds the search among neighbouring instructions.
enum {
	MOST_TRIES = 64
};

static struct pg_error *try_address(struct pg_job *job, const struct pg_spot *spot,
				    uint64_t address, struct pg_site *ret)
{
	return pg_site_at(job->target, job->arena, address,
			  spot->symbol ? spot->symbol->name : NULL, spot->is_return, ret);
}

// The accepted instruction nearest to `boundaries[position]`, going by `step`; else NULL.
static const char *nearest_accepted(struct pg_job *job, const struct pg_spot *spot,
				    const pg_addresses *boundaries, size_t position, size_t step)
{
	struct pg_site site;

	for (unsigned tries = 0; position < boundaries->count && tries < MOST_TRIES;
	     position += step, tries++) {
		uint64_t address = boundaries->items[position];

		if (!try_address(job, spot, address, &site))
			return pg_spot_position(job, spot, address).label;
	}
	return NULL;
}

static struct pg_error *name_neighbours(struct pg_job *job, const struct pg_spot *spot,
					struct pg_error *refusal)
{
	pg_addresses boundaries = pg_flow_boundaries(job->target, job->arena, spot->moment.address);
	size_t position = pg_lower_bound(&boundaries, spot->moment.address);
	const char *before = nearest_accepted(job, spot, &boundaries, position - 1, SIZE_MAX);
	const char *after = nearest_accepted(job, spot, &boundaries, position, 1);

	if (before && after)
		return pg_error_note(refusal, "the nearest places that work are %s and %s", before,
				     after);
	if (before || after)
		pg_error_note(refusal, "the nearest place that works is %s",
			      before ? before : after);
	return refusal;
}

static bool move(struct pg_job *job, const struct pg_spot *spot, struct pg_placement *placement)
{
	uint64_t origin = spot->moment.address;
	pg_addresses equivalents = pg_flow_equivalents(job->target, job->arena, origin);

	for (size_t i = 0; i < PG_MIN(equivalents.count, MOST_TRIES); i++) {
		uint64_t address = equivalents.items[i];

		if (try_address(job, spot, address, &placement->site))
			continue;
		// Of the moments there, the one nearest to the spot.
		placement->moment = (struct pg_moment){placement->site.address,
						       address > origin ? 0 : PG_LAST_VIEW};
		return true;
	}
	return false;
}

// Where the debug info begins a function after its padding, so does perf, and both places are
// right.
static bool try_described_entry(struct pg_job *job, const struct pg_spot *spot,
				struct pg_placement *placement)
{
	struct pg_moment entry;

	if (!spot->begins_call || !spot->host || spot->kind == PG_COPY_INLINED ||
	    !pg_copy_entry(spot->host, &entry) || entry.address == spot->moment.address ||
	    try_address(job, spot, entry.address, &placement->site))
		return false;
	placement->moment = (struct pg_moment){placement->site.address, 0};
	return true;
}

struct pg_error *pg_place_spot(struct pg_job *job, const struct pg_spot *spot, bool needs_entry,
			       struct pg_placement *ret)
{
	struct pg_placement placement = {.moment = spot->moment};

	if (needs_entry || !try_described_entry(job, spot, &placement)) {
		struct pg_error *refusal =
			try_address(job, spot, spot->moment.address, &placement.site);

		if (refusal && (!pg_refusal_is_local(refusal->reason) || spot->is_return ||
				spot->callee.symbol))
			return refusal;
		if (refusal && spot->is_exact)
			return name_neighbours(job, spot, refusal);
		if (refusal && !move(job, spot, &placement))
			return refusal;
		placement.moved_for = refusal;
	}
	if (placement.site.address != placement.moment.address)
		placement.moment = (struct pg_moment){placement.site.address,
						      spot->is_exact ? PG_LAST_VIEW : 0};
	*ret = placement;
	return NULL;
}

struct pg_error *pg_no_place(struct pg_job *job, const struct pg_point *point,
			     const pg_spots *spots, struct pg_error *refusal)
{
	const char *first = pg_spot_position(job, spots->items, spots->items->moment.address).label;
	struct pg_error *error = pg_memdup(job->arena, refusal, sizeof(*refusal));

	if (spots->count == 1)
		pg_error_context(error, "cannot probe %s", first);
	else
		pg_error_context(error, "cannot probe any of %zu places, such as %s", spots->count,
				 first);
	return pg_error_at(error, point->span);
}
