#include "value/names.h"

#include "base/suggest.h"
#include "base/text.h"
#include "context/types.h"
#include "dwarf/lookup.h"
#include "dwarf/unit.h"
#include "dwarf/variables.h"
#include "value/lower.h"

static const char *without_prefix(const char *name)
{
	const char *underscore = strchr(name, '_');
	return underscore ? underscore + 1 : name;
}

// Macros make inner members look like outer ones, as sk_state does for __sk_common.skc_state.
static const char *inner_namesake(struct pg_arena *arena, pg_members members, const char *name)
{
	pg_for_each (outer, &members) {
		if (!pg_type_has_members(outer->type))
			continue;
		pg_members inside = pg_type_members(arena, outer->type);
		pg_for_each (inner, &inside) {
			if (pg_equal(without_prefix(inner->name), without_prefix(name)))
				return pg_format(arena, "%s.%s", outer->name, inner->name);
		}
	}
	return NULL;
}

struct pg_error *pg_find_member(struct pg_context *context, const struct pg_type *type,
				const char *name, struct pg_member *ret)
{
	pg_members members =
		pg_type_has_members(type) ? pg_type_members(context->arena, type) : (pg_members){0};
	struct pg_suggestion suggestion = {.typed = name};

	pg_for_each (member, &members) {
		if (pg_equal(member->name, name)) {
			*ret = *member;
			return NULL;
		}
	}
	pg_for_each (member, &members)
		pg_suggestion_offer(&suggestion, member->name, strlen(member->name));

	struct pg_error *error =
		pg_fail(context->arena, PG_WHY_NO_MEMBER, "'%s' has no member '%s'",
			pg_type_spell(context->arena, type), name);
	const char *inner = inner_namesake(context->arena, members, name);
	if (inner)
		pg_error_note(error, "did you mean '%s'?", inner);
	if (!inner || suggestion.distance == 1)
		pg_error_suggest(error, &suggestion);
	return error;
}

static const struct pg_instance *nearest_instance(const struct pg_scope *scope)
{
	return scope->candidate->instance ? scope->candidate->instance
					  : scope->candidate->outermost;
}

static struct pg_error *find_definition(struct pg_scope *scope, const struct pg_type_name *name,
					const struct pg_type **ret)
{
	static const char *const keywords[] = {[PG_TAG_NONE] = "",
					       [PG_TAG_STRUCT] = "struct ",
					       [PG_TAG_UNION] = "union ",
					       [PG_TAG_ENUM] = "enum "};
	struct pg_context *context = scope->context;

	struct pg_found_type found =
		pg_context_find_type(context, nearest_instance(scope), name, true);
	if (!found.type)
		PG_TRY(pg_context_require_types(context, "a type"));
	if (!found.type)
		return pg_fail(context->arena, PG_WHY_NO_TYPE, "no file of %s defines '%s%s'",
			       context->image->path, keywords[name->tag], name->name);
	if (found.rivals)
		return pg_error_note(pg_fail(context->arena, PG_WHY_AMBIGUOUS,
					     "'%s%s' is defined in different ways, and %s does not "
					     "say which is meant here",
					     keywords[name->tag], name->name,
					     context->debug ? "the debug info" : "BTF"),
				     "write a raw fetch with the offset, as in +8(%%REGISTER):u32");
	*ret = found.type;
	return NULL;
}

// In a method of C++, a member hides any global of its name.
static bool names_own_member(struct pg_scope *scope, const char *name)
{
	const struct pg_instance *instance = scope->candidate->instance;
	const struct pg_variable *self =
		instance && pg_instance_is_cxx(instance) ? pg_scope_find(scope, "this") : NULL;
	struct pg_member member;

	return self && self->type->target &&
	       !pg_find_member(scope->context, self->type->target, name, &member);
}

bool pg_sees_variable(struct pg_scope *scope, const char *name)
{
	struct pg_debug *debug = scope->context->debug;

	if (pg_scope_find(scope, name) || names_own_member(scope, name))
		return true;
	struct pg_found_global found = debug ? pg_find_global(debug, nearest_instance(scope), name)
					     : (struct pg_found_global){0};
	return found.variable.name && !found.is_foreign;
}

struct pg_error *pg_find_enumerator(struct pg_scope *scope, const char *name, bool *ret_is_found,
				    int64_t *ret)
{
	struct pg_context *context = scope->context;
	struct pg_found_enumerator found =
		pg_context_find_enumerator(context, nearest_instance(scope), name, true);

	if (found.rivals)
		return pg_error_note(
			pg_fail(context->arena, PG_WHY_AMBIGUOUS,
				"'%s' is defined with different values, and any may be "
				"meant here",
				name),
			"write its number");
	*ret_is_found = found.is_found;
	*ret = found.value;
	return NULL;
}

// Whether a plain char has a sign depends on the architecture and on the kernel's flags, so the
// debug info is asked. `assumed` serves where that has no char.
static const struct pg_type *plain_char(struct pg_scope *scope, const struct pg_type_name *name,
					const struct pg_type *assumed)
{
	const struct pg_type *described =
		pg_context_find_type(scope->context, nearest_instance(scope), name, false).type;

	return described ? described : assumed;
}

struct pg_error *pg_find_named_type(struct pg_scope *scope, const struct pg_type_name *name,
				    const struct pg_type **ret)
{
	struct pg_context *context = scope->context;
	const struct pg_type *type =
		name->tag == PG_TAG_NONE
			? pg_type_builtin(context->arena, name->name, context->arch)
			: NULL;

	if (type && pg_equal(name->name, "char"))
		type = plain_char(scope, name, type);
	if (!type)
		PG_TRY(pg_error_at(find_definition(scope, name, &type), name->span));
	for (unsigned i = 0; i < name->pointer_depth; i++)
		type = pg_type_pointer_to(context->arena, type, context->arch);
	*ret = type;
	return NULL;
}

struct pg_error *pg_complete_type(struct pg_scope *scope, const struct pg_type **type)
{
	struct pg_type_name name = {.tag = (*type)->kind == PG_TYPE_UNION ? PG_TAG_UNION
									  : PG_TAG_STRUCT,
				    .name = (*type)->name,
				    .is_at_file_scope = true};

	if (!pg_type_has_members(*type) || !(*type)->is_declaration || !name.name)
		return NULL;
	return find_definition(scope, &name, type);
}

// With CONFIG_THREAD_INFO_IN_TASK, the struct that a register points to is the start of the task.
static bool begins_task(struct pg_scope *scope, const char *holder)
{
	struct pg_type_name name = {.tag = PG_TAG_STRUCT, .name = "task_struct"};
	const struct pg_type *task;

	if (find_definition(scope, &name, &task))
		return false;
	pg_members members = pg_type_members(scope->context->arena, task);
	const struct pg_type *first = members.count ? members.items[0].type : NULL;
	return first && pg_type_has_members(first) && first->name && pg_equal(first->name, holder);
}

static struct pg_error *find_holder(struct pg_scope *scope, const struct pg_current_task *current,
				    const struct pg_type **ret)
{
	struct pg_type_name name = {.tag = PG_TAG_STRUCT, .name = current->holder};
	struct pg_error *error = find_definition(scope, &name, ret);

	name.name = current->former_holder;
	return error && name.name && !find_definition(scope, &name, ret) ? NULL : error;
}

static struct pg_error *find_current(struct pg_scope *scope, struct pg_object *ret)
{
	struct pg_context *context = scope->context;
	const struct pg_current_task *current = &context->arch->kernel->current;
	struct pg_type_name name = {
		.tag = PG_TAG_STRUCT, .name = "task_struct", .pointer_depth = 1};
	const struct pg_expr *base =
		current->kind == PG_CURRENT_IN_LOW_MEMORY
			? pg_expr_constant(context->arena, 0)
			: pg_expr_register(context->arena, current->base_register);
	struct pg_object object = {0};
	struct pg_location *location;
	struct pg_member member;

	// Where a register leads to the task, the fetch stays as it is for older kernels.
	bool uses_variable = context->target->dialect.features[PG_FEATURE_CPU_STATE] &&
			     (current->kind == PG_CURRENT_UNREACHABLE ||
			      current->kind == PG_CURRENT_IN_LOW_MEMORY);
	if (uses_variable)
		base = pg_expr_new(context->arena, (struct pg_expr){.kind = PG_EXPR_CURRENT});
	else if (current->kind == PG_CURRENT_UNREACHABLE)
		return pg_error_note(
			pg_fail(context->arena, PG_WHY_UNREACHABLE_DATA,
				"on %s no fetch can reach 'current' before Linux 7.3",
				context->arch->name),
			"$comm gives the task's name, and every event shows its process ID");
	if (uses_variable || current->kind == PG_CURRENT_IN_REGISTER ||
	    begins_task(scope, current->holder)) {
		location =
			pg_location_of_value(context->arena, base, pg_context_word_bits(context));
	} else {
		PG_TRY(find_holder(scope, current, &object.type));
		PG_TRY(pg_find_member(context, object.type, current->member, &member));
		location = pg_location_in_memory(
			context->arena, pg_expr_plus(context->arena, base, member.bit_offset / 8));
	}
	// The kernel's ABI fixes where it is.
	location->is_proved = true;
	object.location = location;
	PG_TRY(pg_find_named_type(scope, &name, &object.type));
	*ret = object;
	return NULL;
}

static const struct pg_symbol *global_symbol(struct pg_context *context, struct pg_target *target,
					     const char *name)
{
	pg_symbols symbols = pg_symbols_with_stem(target->image, context->arena, name);

	pg_for_each (symbol, &symbols) {
		// The linker makes some globals local, so one alone of its name will do.
		if (pg_equal((*symbol)->name, name) && ((*symbol)->is_global || symbols.count == 1))
			return *symbol;
	}
	return NULL;
}

// Locates a global that the debug info only declares, in `object->target` or else in its kernel.
static struct pg_error *locate_by_symbol(struct pg_context *context, const char *name,
					 struct pg_object *object)
{
	const struct pg_symbol *symbol = global_symbol(context, object->target, name);

	if (!symbol && object->target->kernel && !object->target->program) {
		object->target = object->target->kernel;
		symbol = global_symbol(context, object->target, name);
	}
	if (!symbol) {
		struct pg_error *error = pg_fail(context->arena, PG_WHY_UNREACHABLE_DATA,
						 "'%s' is declared, but %s does not define it",
						 name, object->target->image->path);
		return pg_image_is_module(object->target->image)
			       ? pg_error_note(error,
					       "if it is the kernel's, give --vmlinux as well")
			       : error;
	}
	object->location = pg_location_in_memory(
		context->arena,
		pg_expr_new(context->arena,
			    (struct pg_expr){.kind = PG_EXPR_IMAGE, .offset = symbol->address}));
	return NULL;
}

// A global is proved if the linker gave its name to the address at which it is said to be.
static void confirm_by_symbol(struct pg_context *context, const char *name,
			      struct pg_object *object)
{
	const struct pg_expr *address = pg_location_address(context->arena, object->location, 0);
	pg_symbols symbols = pg_symbols_with_stem(object->target->image, context->arena, name);
	struct pg_location *location =
		pg_memdup(context->arena, object->location, sizeof(*location));

	pg_for_each (symbol, &symbols)
		location->is_proved |=
			address->kind == PG_EXPR_IMAGE && address->offset == (*symbol)->address;
	object->location = location;
}

static struct pg_error *locate_global(struct pg_context *context, const struct pg_binary *binary,
				      const struct pg_found_global *found, struct pg_object *ret)
{
	const struct pg_variable *variable = &found->variable;
	struct pg_frame anywhere = {.debug = binary->debug, .arena = context->arena};
	struct pg_object object = {
		.type = variable->type, .origin.name = variable->name, .target = binary->target};

	if (found->rivals)
		return pg_error_note(pg_fail(context->arena, PG_WHY_AMBIGUOUS,
					     "%zu other files or namespaces each have a '%s'",
					     found->rivals + 1, variable->name),
				     "probe a function of the file that you mean");
	if (found->is_declaration)
		PG_TRY(locate_by_symbol(context, variable->name, &object));
	else
		object.location = pg_stated_location(&anywhere, variable);
	confirm_by_symbol(context, variable->name, &object);
	*ret = object;
	return NULL;
}

// With BTF alone, a name that is no parameter may be a local, which would hide any global.
static struct pg_error *not_a_parameter(struct pg_scope *scope, const char *name)
{
	struct pg_context *context = scope->context;
	const struct pg_symbol *symbol = pg_symbol_named(context->image, name);

	if (symbol && !symbol->is_code && !symbol->is_per_cpu)
		return pg_error_note(pg_fail(context->arena, PG_WHY_NO_DEBUG_INFO,
					     "BTF does not give the type of the global '%s'", name),
				     "give it yourself, as in @%s:u32", name);
	PG_TRY(pg_scope_require_variables(scope));
	return pg_fail(context->arena, PG_WHY_NO_VARIABLE,
		       "no parameter '%s' here, and BTF describes no locals or globals", name);
}

struct pg_error *pg_find_variable(struct pg_scope *scope, const char *name, struct pg_object *ret)
{
	struct pg_context *context = scope->context;
	const struct pg_candidate *candidate = scope->candidate;
	struct pg_variable local;

	const struct pg_variable *variable = pg_scope_find(scope, name);
	if (variable)
		return pg_scope_object(scope, variable, ret);
	if (candidate->sdt && !context->debug)
		return pg_fail(
			context->arena, PG_WHY_NO_VARIABLE,
			"no operand '%s' among the probe's %zu, and variables need debug info",
			name, candidate->sdt->arguments.count);
	PG_TRY(pg_context_require_types(context, "a variable"));
	if (pg_equal(name, "current") && !context->target->program)
		return find_current(scope, ret);
	if (!context->debug)
		return not_a_parameter(scope, name);
	// It is not known which instance the statement is in, and a local of it could hide any
	// global.
	if (candidate->kind == PG_CANDIDATE_STATEMENT && !candidate->instance)
		return pg_fail(context->arena, PG_WHY_AMBIGUOUS,
			       "the debug info does not say which inlined copy this is");
	if (names_own_member(scope, name))
		return pg_error_note(pg_fail(context->arena, PG_WHY_NO_VARIABLE,
					     "'%s' is a member of the object", name),
				     "write this->%s", name);

	struct pg_found_global found =
		pg_find_global(context->debug, nearest_instance(scope), name);
	if ((!found.variable.name || found.is_foreign) && candidate->instance &&
	    pg_find_local(context->arena, candidate->instance, name, &local))
		return pg_fail(context->arena, PG_WHY_OUT_OF_SCOPE,
			       "'%s' belongs to a block that this place is not in", name);
	if (candidate->instance &&
	    pg_lost_local_may_hide(candidate->instance, name, 0, pg_candidate_line(candidate)))
		return pg_unavailable(context->arena, PG_WHY_AMBIGUOUS);
	if (found.variable.name)
		return locate_global(context, context->binary, &found, ret);

	struct pg_debug *kernel = pg_context_kernel_debug(context);
	if (kernel && (found = pg_find_global(kernel, NULL, name)).variable.name)
		return locate_global(context, context->binary->kernel, &found, ret);
	if (!candidate->instance && !candidate->declaration)
		return pg_fail(context->arena, PG_WHY_NO_DEBUG_INFO,
			       "no global is called '%s', and the debug info has no variables for "
			       "this code",
			       name);
	return pg_fail(context->arena, PG_WHY_NO_VARIABLE,
		       "no variable '%s' here, nor a global of that name", name);
}

void pg_suggest_variable(struct pg_scope *scope, const char *name, struct pg_error *error)
{
	struct pg_suggestion suggestion = {.typed = name};

	pg_for_each (variable, &scope->variables)
		pg_suggestion_offer(&suggestion, variable->name, strlen(variable->name));
	pg_for_each (variable, &scope->declared)
		pg_suggestion_offer(&suggestion, variable->name, strlen(variable->name));
	// Users of bpftrace expect the names retval, arg0, arg1 and so on.
	if (!scope->candidate->sdt &&
	    (pg_equal(name, "retval") || (pg_starts_with(name, "arg") && pg_is_digit(name[3])))) {
		pg_error_note(error, "name a parameter as the source does, or write $params, or "
				     "$retval in a return probe");
		return;
	}
	if (!suggestion.best && scope->context->debug)
		pg_symbols_offer(scope->context->image, false, &suggestion);
	if (suggestion.best)
		pg_error_suggest(error, &suggestion);
	else
		pg_error_note(error, "--vars lists the variables of a place");
}
