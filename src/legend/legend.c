// The type decides where it can. The kernel keeps open flags and IPv4 addresses in types that also
// hold other things, so those are known by where they come from. For the remaining integers, the
// name chooses only between decimal and hexadecimal, which cannot make a value wrong.
#include "legend/legend.h"

#include <fnmatch.h>

#include "base/text.h"
#include "spec/constant.h"
#include "value/address_structs.h"

enum {
	// refcount_t holds an atomic_t, which holds an int.
	DEEPEST_WRAPPER = 3
};

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

// `text` may be NULL.
static bool matches(const char *text, const char *const *globs)
{
	for (; text && *globs; globs++) {
		if (fnmatch(*globs, text, 0) == 0)
			return true;
	}
	return false;
}

static bool is_called(const struct pg_type *type, const char *const *aliases)
{
	for (; *aliases; aliases++) {
		if (pg_type_is_called(type, *aliases))
			return true;
	}
	return false;
}

bool pg_type_is_swapped(const struct pg_type *type, bool big_endian)
{
	return type->kind == PG_TYPE_INTEGER && type->size >= 2 && type->size <= sizeof(uint64_t) &&
	       is_called(type, big_endian ? LIST("__le16", "__le32", "__le64")
					  : LIST("__be16", "__be32", "__be64"));
}

// Nothing in its type marks an integer as an error, so this goes by the kernel's habits.
static bool may_hold_error(const struct pg_arch *arch, const struct pg_meaning *meaning)
{
	const struct pg_type *type = meaning->type;

	return type->kind == PG_TYPE_POINTER ||
	       (type->kind == PG_TYPE_INTEGER &&
		(type->is_signed || type->size == arch->word_size) &&
		matches(meaning->expression,
			LIST("$retval", "err", "error", "rc", "ret", "retval")));
}

static bool is_member(const struct pg_provenance *origin, const char *holder, const char *name)
{
	return origin->holder && pg_equal(origin->holder, holder) && pg_equal(origin->name, name);
}

// The name alone is not enough: struct statfs has an f_flags too, and the `flags` of do_filp_open()
// are those of the lookup.
static bool holds_callers_open_flags(const struct pg_provenance *origin)
{
	return is_member(origin, "open_how", "flags") ||
	       (matches(origin->name, LIST("flags", "oflag")) &&
		matches(origin->function,
			LIST("*[sS][yY][sS]_open", "*[sS][yY][sS]_openat",
			     "*[sS][yY][sS]_open_by_handle_at", "*[sS][yY][sS]_mq_open",
			     "SYSC_open", "SYSC_openat", "do_mq_open", "build_open_how",
			     "build_open_flags")));
}

static bool holds_kernels_open_flags(const struct pg_provenance *origin)
{
	return is_member(origin, "file", "f_flags") ||
	       is_member(origin, "open_flags", "open_flag") ||
	       (origin->function && pg_equal(origin->name, "open_flag")) ||
	       (matches(origin->name, LIST("flags")) &&
		matches(origin->function, LIST("filp_open", "file_open_name", "file_open_root",
					       "dentry_open", "dentry_create", "kernel_file_open",
					       "open_with_fake_path", "alloc_empty_file")));
}

// These are plain integers in the structs that programs share with the kernel.
static bool holds_mode(const struct pg_meaning *meaning)
{
	const struct pg_provenance *origin = &meaning->origin;

	return is_called(meaning->type, LIST("umode_t", "mode_t")) ||
	       is_member(origin, "open_how", "mode") || is_member(origin, "statx", "stx_mode") ||
	       is_member(origin, "stat", "st_mode") || is_member(origin, "stat64", "st_mode");
}

// Checksums, keys, sequence numbers and the DMA addresses of some devices are __be32 too.
static bool holds_ipv4_address(const struct pg_meaning *meaning)
{
	const char *const *sure =
		LIST("s_addr", "[sd]addr", "*_[sd]addr", "ip", "[sdt]ip", "*_ip", "*ipaddr",
		     "*ip_addr", "*gw4", "ifa_local", "ifa_address", "ifa_broadcast", "ifa_mask");
	const char *const *likely = LIST("*addr", "src", "dst", "gw", "*gateway", "nexthop");
	const char *const *of_ipv4 = LIST("ip_*", "ipv4_*", "inet_*", "fib_*", "arp_*", "icmp_*",
					  "tcp_*", "udp_*", "rtable");
	const char *owner =
		meaning->origin.holder ? meaning->origin.holder : meaning->origin.function;

	return pg_type_is_called(meaning->type, "__be32") && meaning->type->size == PG_IPV4_SIZE &&
	       (matches(meaning->origin.name, sure) || matches(meaning->given_name, sure) ||
		(owner && matches(meaning->origin.name, likely) &&
		 matches(owner + strspn(owner, "_"), of_ipv4)));
}

static enum pg_notation base_of(const struct pg_meaning *meaning)
{
	const char *const *quantities =
		LIST("*size*", "*len", "*length", "*count*", "*bytes*", "nr*", "*_nr", "*port",
		     "*pos", "*off", "*offset", "*ino");
	const char *const *patterns = LIST("*flag*", "*mask*", "*mode", "*addr*", "*bits", "*gfp*",
					   "*csum*", "check", "*magic*", "*hash", "*valid");
	const struct pg_type *type = meaning->type;
	const char *name = meaning->origin.name ? meaning->origin.name : meaning->expression;

	if (is_called(type, LIST("size_t", "ssize_t", "loff_t", "sector_t", "blkcnt_t")) ||
	    matches(name, quantities))
		return PG_AS_DECIMAL;
	// The numbers of Ethernet's protocols are known in hexadecimal.
	if (matches(name, patterns) || matches(type->alias, patterns) ||
	    (pg_type_is_called(type, "__be16") && matches(name, LIST("*proto*", "*type"))))
		return PG_AS_HEX;
	return PG_AS_NUMBER;
}

static void use_flags(struct pg_vocabulary *vocabulary, struct pg_legend *legend,
		      enum pg_notation notation, enum pg_flag_set set)
{
	legend->flags = pg_flags_of(vocabulary, set);
	legend->notation = legend->flags.count ? notation : PG_AS_HEX;
}

static void choose_for_integer(struct pg_vocabulary *vocabulary, const struct pg_meaning *meaning,
			       struct pg_legend *legend)
{
	const struct pg_type *type = meaning->type;
	const struct pg_provenance *origin = &meaning->origin;

	legend->is_swapped = pg_type_is_swapped(type, legend->big_endian);
	if (pg_type_is_called(type, "gfp_t"))
		use_flags(vocabulary, legend, PG_AS_FLAGS, PG_ALLOCATION_FLAGS);
	else if (pg_type_is_called(type, "fmode_t"))
		use_flags(vocabulary, legend, PG_AS_FLAGS, PG_FILE_MODES);
	else if (holds_mode(meaning))
		use_flags(vocabulary, legend, PG_AS_MODE, PG_FILE_TYPES);
	else if (pg_type_is_called(type, "dev_t") && type->size == sizeof(uint32_t))
		legend->notation = PG_AS_DEVICE;
	else if (holds_ipv4_address(meaning))
		legend->notation = PG_AS_IPV4;
	else if (holds_callers_open_flags(origin))
		use_flags(vocabulary, legend, PG_AS_FLAGS, PG_OPEN_FLAGS);
	else if (holds_kernels_open_flags(origin))
		use_flags(vocabulary, legend, PG_AS_FLAGS, PG_KERNEL_OPEN_FLAGS);
	else if (pg_type_is_called(type, "__kernel_sa_family_t") ||
		 pg_type_is_called(type, "sa_family_t") ||
		 is_member(origin, "sock_common", "skc_family"))
		use_flags(vocabulary, legend, PG_AS_DECIMAL, PG_ADDRESS_FAMILIES);
	else if (matches(origin->name, LIST("dfd", "olddfd", "newdfd")))
		use_flags(vocabulary, legend, PG_AS_DECIMAL, PG_DIRECTORY_DESCRIPTORS);
	else
		legend->notation = pg_type_is_boolean(type) ? PG_AS_TRUTH : base_of(meaning);
}

static enum pg_notation notation_of_array(const struct pg_meaning *meaning)
{
	const struct pg_type *type = meaning->type, *item = type->target;

	if (type->size == PG_IPV6_SIZE && matches(meaning->origin.name, LIST("u6_addr*")))
		return PG_AS_IPV6;
	if (item->kind == PG_TYPE_INTEGER && item->size == 1 &&
	    matches(meaning->origin.name, LIST("*name", "*comm")))
		return PG_AS_NAME;
	return !item->alias && matches(item->name, LIST("char")) ? PG_AS_TEXT : PG_AS_PRINTED;
}

const struct pg_type *pg_wrapped_integer(struct pg_arena *arena, const struct pg_type *type)
{
	uint64_t size = type->size;

	for (unsigned depth = 0; type->kind == PG_TYPE_STRUCT && depth < DEEPEST_WRAPPER; depth++) {
		pg_members members = pg_type_members(arena, type);

		if (members.count != 1 || members.items->bit_width)
			return NULL;
		type = members.items->type;
	}
	return type->kind == PG_TYPE_INTEGER && type->size == size && size <= sizeof(uint64_t)
		       ? type
		       : NULL;
}

static void choose_notation(struct pg_vocabulary *vocabulary, const struct pg_meaning *meaning,
			    struct pg_legend *legend)
{
	switch (pg_address_struct_of(meaning->type)) {
	case PG_STRUCT_IPV4:
		legend->notation = PG_AS_IPV4;
		return;
	case PG_STRUCT_IPV6:
		legend->notation = PG_AS_IPV6;
		return;
	case PG_STRUCT_IPV4_SOCKET:
	case PG_STRUCT_SOCKET:
		use_flags(vocabulary, legend, PG_AS_SOCKET, PG_ADDRESS_FAMILIES);
		return;
	default:
		break;
	}
	struct pg_meaning integer = *meaning;

	integer.type = pg_wrapped_integer(vocabulary->context->arena, meaning->type);
	if (integer.type) {
		legend->is_signed = integer.type->is_signed;
		choose_for_integer(vocabulary, &integer, legend);
	} else if (meaning->type->kind == PG_TYPE_ENUM) {
		legend->flags = pg_flags_of_enum(vocabulary->context->arena, &legend->enumerators,
						 legend->bits);
		legend->notation = legend->flags.count ? PG_AS_FLAGS : base_of(meaning);
	} else if (meaning->type->kind == PG_TYPE_POINTER) {
		legend->notation = PG_AS_POINTER;
	} else if (meaning->type->kind == PG_TYPE_ARRAY) {
		legend->notation = notation_of_array(meaning);
	}
}

struct pg_legend pg_legend_of(struct pg_vocabulary *vocabulary, const struct pg_meaning *meaning)
{
	const struct pg_context *context = vocabulary->context;
	const struct pg_type *type = meaning->type;
	struct pg_legend legend = {
		.is_signed = type->is_signed,
		.big_endian = context->image->big_endian,
		.bits = (unsigned)PG_MIN(type->size, sizeof(uint64_t)) * 8,
		.enumerators = pg_type_enumerators(context->arena, type),
		.may_hold_error =
			!context->target->program && may_hold_error(context->arch, meaning),
		.is_function_pointer = pg_is_function_pointer(type),
	};

	if (meaning->moment == PG_OVER_CALL)
		legend.notation = PG_AS_TIME;
	else if (!meaning->has_given_type)
		choose_notation(vocabulary, meaning, &legend);
	return legend;
}
