#include "resolve/convention.h"

struct allocator {
	const struct pg_job *job;
	const struct pg_convention *convention;
	size_t next_register;
	uint64_t stack_used;
};

static bool is_power_of_two(uint64_t size)
{
	return size && !(size & (size - 1));
}

// Whether it travels like an integer of its size.
static bool is_like_integer(const struct pg_job *job, const struct pg_type *type,
			    uint64_t largest_struct)
{
	if (!is_power_of_two(type->size) || type->size > job->arch->word_size * UINT64_C(2))
		return false;
	if (pg_type_has_members(type))
		return type->size <= largest_struct;
	return pg_type_is_scalar(type) && type->kind != PG_TYPE_FLOAT;
}

static bool is_left_justified(const struct pg_job *job, const struct pg_type *type)
{
	return job->image->big_endian && job->arch->convention->structs_are_left_justified &&
	       pg_type_has_members(type) && type->size < job->arch->word_size;
}

static struct pg_piece register_piece(const struct pg_job *job, const struct pg_type *type,
				      const struct pg_expr *contents)
{
	uint64_t bits = PG_MIN(type->size * 8, pg_job_word_bits(job));

	return (struct pg_piece){.kind = PG_PIECE_VALUE,
				 .bits = is_left_justified(job, type) ? pg_job_word_bits(job)
								      : bits,
				 .expr = contents};
}

static struct pg_piece take_stack(struct allocator *allocator, const struct pg_type *type,
				  uint64_t size)
{
	const struct pg_job *job = allocator->job;
	uint64_t slot = PG_MAX(size, job->arch->word_size);
	uint64_t offset = (uint64_t)(int64_t)allocator->convention->first_stack_argument +
			  allocator->stack_used;

	allocator->stack_used += slot;
	if (job->image->big_endian && !is_left_justified(job, type))
		offset += slot - size;
	return (struct pg_piece){
		.kind = PG_PIECE_MEMORY,
		.bits = size == type->size ? UINT64_MAX : size * 8,
		.expr = pg_expr_plus(
			job->arena, pg_expr_register(job->arena, job->arch->stack_pointer), offset),
	};
}

static const struct pg_location *place(struct allocator *allocator, const struct pg_type *type)
{
	const struct pg_job *job = allocator->job;
	const struct pg_convention *convention = allocator->convention;
	struct pg_location *location = pg_new(job->arena, struct pg_location);
	bool is_pair = type->size > job->arch->word_size;
	uint64_t left = type->size;

	// A struct of two words is aligned like its members, which differs from case to case.
	if (!is_like_integer(job, type, convention->largest_struct_argument) ||
	    (is_pair && (convention->pairs == PG_PAIR_UNKNOWN ||
			 (convention->pairs == PG_PAIR_ALIGNED && pg_type_has_members(type)))))
		return NULL;
	if (is_pair && convention->pairs == PG_PAIR_ALIGNED)
		allocator->next_register += allocator->next_register % 2;
	if (is_pair && convention->pairs != PG_PAIR_STRADDLES &&
	    allocator->next_register + 2 > convention->argument_count)
		allocator->next_register = convention->argument_count;
	while (left > 0 && allocator->next_register < convention->argument_count) {
		uint16_t number = convention->arguments[allocator->next_register++];

		pg_push(job->arena, &location->pieces,
			register_piece(job, type, pg_expr_register(job->arena, number)));
		left -= PG_MIN(left, job->arch->word_size);
	}
	if (left == 0)
		return location;
	if (!convention->has_stack_arguments)
		return NULL;
	if (left > job->arch->word_size && convention->pairs != PG_PAIR_NEXT_TWO)
		allocator->stack_used += allocator->stack_used % left;
	pg_push(job->arena, &location->pieces, take_stack(allocator, type, left));
	return location;
}

const struct pg_location **pg_conventional_parameters(const struct pg_job *job,
						      const struct pg_signature *signature)
{
	const struct pg_convention *convention = job->arch->convention;
	const struct pg_location **locations =
		pg_new_array(job->arena, const struct pg_location *, signature->parameters.count);
	struct allocator allocator = {.job = job, .convention = convention};
	const struct pg_type *result = signature->result;

	if (signature->is_variadic && convention->variadics_use_stack)
		allocator.next_register = convention->argument_count;
	if (pg_type_has_members(result) && result->size > convention->largest_struct_result &&
	    !convention->result_pointer_is_separate)
		place(&allocator, pg_type_word(job->arena, job->arch));
	for (size_t i = 0; i < signature->parameters.count; i++) {
		locations[i] = place(&allocator, signature->parameters.items[i].type);
		if (!locations[i])
			break;
	}
	return locations;
}

const struct pg_location *pg_conventional_result(const struct pg_job *job,
						 const struct pg_type *type)
{
	const struct pg_convention *convention = job->arch->convention;
	struct pg_location *location = pg_new(job->arena, struct pg_location);
	bool is_pair = type->size > job->arch->word_size;

	if (!is_like_integer(job, type, convention->largest_struct_result))
		return pg_location_absent(job->arena, PG_WHY_NOT_SCALAR);
	for (size_t i = 0; i <= is_pair; i++) {
		struct pg_expr contents = {
			.kind = is_pair || convention->retval_is_unreliable ? PG_EXPR_REGISTER
									    : PG_EXPR_RETVAL,
			.number = convention->results[i],
		};
		pg_push(job->arena, &location->pieces,
			register_piece(job, type, pg_expr_new(job->arena, contents)));
	}
	return location;
}
