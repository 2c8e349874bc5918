// To move a probe, or to trust a register, one must know every way in which control can reach an
// instruction. A function's own jumps are only some of them. Control also passes through its .cold
// part, through fault fixups, and through code that the kernel patches in:
//
//   f+0:   test  %edi, %edi
//   f+2:   js    f.cold      all of f.cold joins the graph
//   f+8:   nop               a jump label, which may become "jmp f+20"
//   f+13:  mov   %esi, %eax
//   f+15:  ret               f.cold jumps here
//
// So the graph starts with the instructions under the function's symbol, and grows by a run of
// instructions wherever an edge leads to code that is not another function's entry. Tables of
// jumps are not read. Their targets show as code that nothing else leads to.
#include "code/paths.h"

#include "base/limits.h"
#include "base/text.h"
#include "code/callee.h"
#include "image/symbol_names.h"

enum {
	// Fixups and other stubs outside any function are a few instructions long.
	MAX_STUB_BYTES = 1024,
	// Bounds the graph where damaged code jumps all over the image.
	MAX_OUTSIDE_STEPS = 1 << 16,
	// Where all instructions have this length, a replacement keeps their boundaries.
	FIXED_LENGTH = 4,
};

// Steps whose instructions follow each other in memory.
struct run {
	uint32_t first, end;
	// For the replacement of an alternative, its site. Otherwise `length` is 0.
	struct pg_patch_site site;
};

struct builder {
	struct pg_paths *paths;
	struct pg_code *code;
	struct pg_arena *arena;
	PG_VEC(struct run) runs;
};

static struct pg_step *step_of(const struct builder *builder, uint32_t index)
{
	return &builder->paths->steps.items[index];
}

uint32_t pg_step_at(const struct pg_paths *paths, uint64_t address)
{
	const struct pg_flow_graph *graph = paths->graph;
	size_t index = pg_lower_bound_by(&graph->nodes, instruction.address, address);

	if (index < paths->body_count && graph->nodes.items[index].instruction.address == address)
		return graph->nodes.items[index].is_data ? PG_NONE : (uint32_t)index;
	return (uint32_t)(uintptr_t)pg_map_get_number(&paths->outside, address) - 1;
}

const bool *pg_steps_linked(const struct pg_paths *paths, struct pg_arena *arena, uint32_t step,
			    enum pg_direction direction)
{
	bool *is_linked = pg_new_array(arena, bool, paths->steps.count);
	bool is_later = direction == PG_LATER;
	PG_VEC(uint32_t) pending = {0};

	pg_push(arena, &pending, step);
	while (pending.count) {
		const struct pg_step *known = &paths->steps.items[pending.items[--pending.count]];

		for (const struct pg_edge *edge =
			     pg_edge_at(paths, is_later ? known->first_out : known->first_in);
		     edge; edge = pg_edge_at(paths, is_later ? edge->next_out : edge->next_in)) {
			uint32_t other = is_later ? edge->to : edge->from;

			if (edge->kind == PG_EDGE_CUT || is_linked[other])
				continue;
			is_linked[other] = true;
			pg_push(arena, &pending, other);
		}
	}
	return is_linked;
}

bool pg_step_is_filler(const struct pg_paths *paths, uint32_t step)
{
	const struct pg_flow_node *node = &paths->steps.items[step].node;

	return node->is_data || node->instruction.is_entry_padding ||
	       node->instruction.flow == PG_FLOW_TRAP;
}

bool pg_step_jumps_indirectly(const struct pg_paths *paths, uint32_t step)
{
	const struct pg_flow_node *transfer = pg_step_transfer(paths, step);

	return transfer && transfer->instruction.flow == PG_FLOW_JUMP &&
	       !transfer->instruction.has_target && !transfer->import &&
	       paths->steps.items[step].is_own;
}

static bool always_leaves(const struct pg_flow_node *transfer)
{
	return transfer && !transfer->instruction.is_conditional &&
	       (transfer->instruction.flow == PG_FLOW_JUMP ||
		transfer->instruction.flow == PG_FLOW_RETURN);
}

static uint32_t add_step(struct builder *builder, struct run *run, struct pg_flow_node node,
			 bool is_own)
{
	struct pg_paths *paths = builder->paths;
	uint32_t index = run->end++;
	struct pg_step step = {node, PG_NONE, PG_NONE, PG_NONE, .is_own = is_own};

	pg_flow_node_identify(paths->graph, &step.node);
	if (index > run->first && pg_step_instruction(paths, index - 1)->has_delay_slot)
		step.transfer = index - 1;
	else if (node.instruction.flow != PG_FLOW_NEXT && !node.instruction.has_delay_slot)
		step.transfer = index;
	pg_push(builder->arena, &paths->steps, step);
	return index;
}

// Adds the code in `range`. A stub ends sooner, where it leaves or meets code that is known.
static struct run add_run(struct builder *builder, struct pg_range range, bool is_own,
			  struct pg_patch_site site)
{
	struct pg_paths *paths = builder->paths;
	struct pg_decoder decoder = pg_flow_graph_decoder_at(paths->graph, range.start);
	struct run run = {(uint32_t)paths->steps.count, (uint32_t)paths->steps.count, site};
	struct pg_flow_node node;

	while (pg_range_holds(range, decoder.address) &&
	       run.end - paths->body_count < MAX_OUTSIDE_STEPS &&
	       (site.length || pg_step_at(paths, decoder.address) == PG_NONE) &&
	       pg_flow_node_decode(builder->code, &decoder, &node)) {
		uint32_t index = add_step(builder, &run, node, is_own);

		// A replacement runs at its site, so nothing can jump to its own address.
		if (site.length)
			continue;
		// NOLINTNEXTLINE(performance-no-int-to-ptr): the map only keeps the number
		void *number = (void *)(uintptr_t)(index + 1);
		*pg_map_slot_number(builder->arena, &paths->outside, node.instruction.address) =
			number;
		if (!is_own && always_leaves(pg_step_transfer(paths, index)))
			break;
	}
	if (run.end > run.first)
		pg_push(builder->arena, &builder->runs, run);
	return run;
}

// The step at `address`, which joins the graph if need be. The entry of another function does not.
static uint32_t reach(struct builder *builder, uint64_t address)
{
	struct pg_paths *paths = builder->paths;
	uint32_t known = pg_step_at(paths, address);

	if (known != PG_NONE || pg_symbol_holds(paths->graph->symbol, address))
		return known;
	struct pg_symbol_run symbols = pg_symbols_covering(builder->code->image, address);
	struct pg_range range = {address, address + MAX_STUB_BYTES};
	bool is_cold = false;

	pg_for_each (symbol, &symbols) {
		if (pg_symbol_is_cold(symbol) && pg_symbol_holds(symbol, address)) {
			range = (struct pg_range){symbol->address, symbol->address + symbol->size};
			is_cold = true;
			break;
		}
		if (symbol->is_function && address - symbol->address <= symbol->local_entry)
			return PG_NONE;
	}
	add_run(builder, range, is_cold, (struct pg_patch_site){0});
	return pg_step_at(paths, address);
}

static void add_edge(struct builder *builder, uint32_t from, uint32_t to, enum pg_edge_kind kind)
{
	struct pg_paths *paths = builder->paths;

	if (to == PG_NONE)
		return;
	pg_push(builder->arena, &paths->edges,
		(struct pg_edge){from, to, step_of(builder, from)->first_out,
				 step_of(builder, to)->first_in, kind});
	step_of(builder, from)->first_out = step_of(builder, to)->first_in =
		(uint32_t)paths->edges.count - 1;
}

static void add_jump(struct builder *builder, uint32_t from, uint32_t to, enum pg_edge_kind kind)
{
	add_edge(builder, from, to, kind);
	if (to != PG_NONE)
		step_of(builder, to)->is_landing = true;
}

// Where control goes that reaches `address` from the run.
static uint32_t step_from(struct builder *builder, const struct run *run, uint64_t address)
{
	const struct pg_patch_site *site = &run->site;

	if (!site->length || address - site->destination > site->replacement_length)
		return reach(builder, address);
	for (uint32_t i = run->first; i < run->end; i++) {
		if (pg_step_instruction(builder->paths, i)->address == address)
			return i;
	}
	return pg_step_at(builder->paths, site->address + site->length);
}

static uint32_t step_after(struct builder *builder, const struct run *run, uint32_t index)
{
	if (index + 1 < run->end)
		return step_of(builder, index + 1)->node.is_data ? PG_NONE : index + 1;
	// A function's last instruction may be a call that does not return.
	if (step_of(builder, index)->is_own)
		return PG_NONE;
	uint64_t end = pg_flow_node_end(&step_of(builder, index)->node);
	return run->site.length ? step_from(builder, run, end) : pg_step_at(builder->paths, end);
}

static void link_next(struct builder *builder, const struct run *run, uint32_t index)
{
	uint32_t next = step_after(builder, run, index);
	const struct pg_flow_node *transfer = pg_step_transfer(builder->paths, index);
	bool is_predicated = pg_step_instruction(builder->paths, index)->is_predicated;
	bool leaves = transfer && (transfer->instruction.flow == PG_FLOW_JUMP ||
				   transfer->instruction.flow == PG_FLOW_RETURN);

	if (always_leaves(transfer))
		return;
	if (!is_predicated || !leaves)
		add_edge(builder, index, next, PG_EDGE_RUNS);
	if (is_predicated)
		add_edge(builder, index, next, leaves ? PG_EDGE_SKIPS : PG_EDGE_MAY_SKIP);
}

static void link_target(struct builder *builder, const struct run *run, uint32_t index)
{
	const struct pg_flow_node *transfer = pg_step_transfer(builder->paths, index);
	const struct pg_symbol *symbol = builder->paths->graph->symbol;

	if (!transfer || !transfer->instruction.has_target)
		return;
	uint64_t target = transfer->instruction.target;
	if (transfer->instruction.flow == PG_FLOW_JUMP) {
		add_jump(builder, index, step_from(builder, run, target), PG_EDGE_RUNS);
		return;
	}
	// A call of the function's own entry starts afresh, and one of the next instruction only
	// reads the program counter.
	uint32_t called = pg_step_at(builder->paths, target);
	if (called != PG_NONE && target - symbol->address > symbol->local_entry) {
		step_of(builder, called)->is_landing = true;
		step_of(builder, called)->has_unknown_entry |= called != index + 1;
	}
}

static void link_replacement(struct builder *builder, uint32_t start, struct pg_patch_site site)
{
	struct pg_paths *paths = builder->paths;
	struct run run = add_run(
		builder,
		(struct pg_range){site.destination, site.destination + site.replacement_length},
		false, site);
	bool transfers = false;

	add_edge(builder, start,
		 run.end > run.first ? run.first : pg_step_at(paths, site.address + site.length),
		 PG_EDGE_SKIPS);
	for (uint32_t i = run.first; i < run.end; i++) {
		uint64_t offset = pg_flow_node_end(&step_of(builder, i)->node) - site.destination;

		transfers |= pg_step_instruction(paths, i)->flow != PG_FLOW_NEXT;
		// A probe inside the site may come after a part of the replacement.
		if (builder->code->image->arch->instruction_alignment == FIXED_LENGTH &&
		    offset < site.length && !always_leaves(pg_step_transfer(paths, i)))
			add_edge(builder, i, pg_step_at(paths, site.address + offset),
				 PG_EDGE_RUNS);
	}
	for (uint32_t i = start;
	     i < run.first && pg_step_instruction(paths, i)->address - site.address < site.length;
	     i++) {
		step_of(builder, i)->may_divert |=
			transfers || pg_step_instruction(paths, i)->flow != PG_FLOW_NEXT;
		// Nops follow a short replacement, so a probe there may come after none of the
		// original.
		if (builder->code->image->arch->instruction_alignment != FIXED_LENGTH ||
		    i == start ||
		    pg_step_instruction(paths, i)->address - site.address <=
			    site.replacement_length)
			continue;
		if (run.end == run.first)
			add_edge(builder, start, i, PG_EDGE_SKIPS);
		else if (!always_leaves(pg_step_transfer(paths, run.end - 1)))
			add_edge(builder, run.end - 1, i, PG_EDGE_RUNS);
	}
}

static void link_patches(struct builder *builder, const struct run *run, enum pg_patch_kind kind)
{
	struct pg_paths *paths = builder->paths;
	struct pg_range range = {pg_step_instruction(paths, run->first)->address,
				 pg_flow_node_end(&step_of(builder, run->end - 1)->node)};
	pg_patch_sites sites = builder->code->patches->sites(builder->code->patch_owner,
							     builder->arena, kind, range);

	pg_for_each (site, &sites) {
		uint32_t index = pg_step_at(paths, site->address);

		if (index == PG_NONE)
			continue;
		if (kind == PG_PATCH_ALTERNATIVE) {
			if (site->length)
				link_replacement(builder, index, *site);
			continue;
		}
		step_of(builder, index)->may_divert = true;
		add_jump(builder, index, reach(builder, site->destination),
			 kind == PG_PATCH_FAULT_FIXUP ? PG_EDGE_FAULTS : PG_EDGE_SKIPS);
		// A jump label that is a jump in the file may become a nop. Its delay slot is one.
		uint32_t last = index + pg_step_instruction(paths, index)->has_delay_slot;
		if (kind == PG_PATCH_JUMP_LABEL && last < paths->steps.count &&
		    pg_step_instruction(paths, index)->flow == PG_FLOW_JUMP) {
			step_of(builder, last)->may_divert = true;
			add_edge(builder, last, step_after(builder, run, last), PG_EDGE_SKIPS);
		}
	}
}

static void link_run(struct builder *builder, struct run run)
{
	for (uint32_t i = run.first; i < run.end; i++) {
		if (step_of(builder, i)->node.is_data)
			continue;
		link_next(builder, &run, i);
		link_target(builder, &run, i);
	}
	if (run.site.length)
		return;
	link_patches(builder, &run, PG_PATCH_JUMP_LABEL);
	link_patches(builder, &run, PG_PATCH_FAULT_FIXUP);
	link_patches(builder, &run, PG_PATCH_ALTERNATIVE);
}

// A jump into a delay slot runs it as a plain instruction, and goes on after it.
static void link_entered_slots(struct builder *builder)
{
	struct pg_paths *paths = builder->paths;

	for (uint32_t i = 0; i + 1 < paths->body_count; i++) {
		const struct pg_step *step = step_of(builder, i);

		if (step->is_landing && step->transfer != i &&
		    always_leaves(pg_step_transfer(paths, i)))
			add_edge(builder, i, i + 1, PG_EDGE_RUNS);
	}
}

// Marks as landings the instructions that nothing known leads to, and says whether there are any.
static bool mark_orphans(struct pg_paths *paths)
{
	bool follows_dead_filler = false, found = false;

	for (uint32_t i = 1; i < paths->steps.count; i++) {
		struct pg_step *step = &paths->steps.items[i];
		bool is_reached = step->is_landing;

		pg_for_each_edge_in (edge, paths, i)
			is_reached |= !follows_dead_filler || edge->from != i - 1;
		follows_dead_filler = !is_reached && pg_step_is_filler(paths, i);
		if (!is_reached && !follows_dead_filler && step->is_own)
			step->is_landing = found = true;
	}
	return found;
}

// An indirect jump is a tail call or goes through a table. A table leaves cases that nothing else
// leads to, and then any instruction past the function's first jump may be a case as well.
static void find_tables(struct pg_paths *paths)
{
	bool has_orphans = mark_orphans(paths);

	paths->first_table_target = paths->body_count;
	for (uint32_t i = (uint32_t)paths->steps.count; i-- > 0;) {
		const struct pg_flow_node *transfer = pg_step_transfer(paths, i);

		if (pg_step_jumps_indirectly(paths, i))
			paths->has_table |= has_orphans || transfer->instruction.data_length;
		if (transfer && transfer->instruction.flow == PG_FLOW_JUMP && i < paths->body_count)
			paths->first_table_target = i + 1;
	}
}

static struct pg_paths *paths_of(struct pg_flow_graph *graph)
{
	if (!graph || graph->paths)
		return graph ? graph->paths : NULL;
	const struct pg_symbol *symbol = graph->symbol;
	const struct pg_flow_node *last =
		symbol->is_function && symbol->size
			? pg_flow_graph_node_over(graph, symbol->address + symbol->size - 1)
			: NULL;
	if (!last)
		return NULL;

	struct pg_paths *paths = pg_new(&graph->arena, struct pg_paths);
	struct builder builder = {.paths = paths, .code = graph->code, .arena = &graph->arena};
	struct run body = {0};

	*paths = (struct pg_paths){.graph = graph,
				   .body_count = (uint32_t)(last - graph->nodes.items) + 1};
	for (uint32_t i = 0; i < paths->body_count; i++)
		add_step(&builder, &body, graph->nodes.items[i], true);
	pg_push(builder.arena, &builder.runs, body);
	// Linking a run can add more of them.
	for (size_t i = 0; i < builder.runs.count; i++)
		link_run(&builder, builder.runs.items[i]);
	link_entered_slots(&builder);
	find_tables(paths);
	return graph->paths = paths;
}

struct pg_paths *pg_paths_around(struct pg_code *code, uint64_t address)
{
	struct pg_flow_graph *graph = pg_flow_graph_around(code, address);

	if (!graph || !pg_symbol_is_cold(graph->symbol))
		return paths_of(graph);
	// The arena is the image's, as asking about other functions may empty that of the graph.
	struct pg_arena *arena = code->image->arena;
	const char *name = graph->symbol->name;
	pg_symbols namesakes =
		pg_symbols_with_stem(code->image, arena, pg_symbol_stem(arena, name));

	pg_for_each (symbol, &namesakes) {
		struct pg_paths *paths =
			pg_symbol_is_cold(*symbol)
				? NULL
				: paths_of(pg_flow_graph_around(code, (*symbol)->address));

		if (paths && pg_step_at(paths, address) != PG_NONE)
			return paths;
	}
	return NULL;
}
