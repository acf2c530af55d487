// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>

#include "util/base/text.h"
#include "util/symbol/demangle.h"
#include "util/symbol/symtab.h"

/* How far, in whole pages, the last symbol of a table or of an owner reaches. */
#define TAIL_PAGE 4096

/* The winner among the aliases at one address. */
struct choice {
	u64 address;
	struct pl_symbol symbol;
	u16 owner;
	u8 binding;
	bool is_sized;
};

int pl_symtab_keep(struct pl_symtab *symtab, struct pl_buffer *text)
{
	if (pl_vec_push(&symtab->texts, text->data))
		return -ENOMEM;
	*text = (struct pl_buffer){};
	return 0;
}

int pl_symtab_reserve(struct pl_symtab *symtab, size_t more)
{
	size_t wanted = symtab->entries.nr + more;

	if (pl_vec_reserve(&symtab->entries, wanted))
		return -ENOMEM;
	return pl_vec_reserve(&symtab->order, wanted);
}

int pl_symtab_add(struct pl_symtab *symtab, u64 address, const struct pl_symtab_entry *entry)
{
	if (pl_symtab_reserve(symtab, 1))
		return -ENOMEM;
	symtab->order.at[symtab->order.nr++] = (struct pl_keyed){
		.key = address,
		.value = symtab->entries.nr,
	};
	symtab->entries.at[symtab->entries.nr++] = *entry;
	return 0;
}

static u64 address_at(const struct pl_symtab *symtab, size_t rank)
{
	return symtab->order.at[rank].key;
}

static const struct pl_symtab_entry *entry_at(const struct pl_symtab *symtab, size_t rank)
{
	return &symtab->entries.at[symtab->order.at[rank].value];
}

int pl_symtab_sort(struct pl_symtab *symtab)
{
	symtab->chosen = PL_TABLE(struct choice, address);
	return pl_sort_keyed(symtab->order.at, symtab->order.nr);
}

void pl_symtab_free(struct pl_symtab *symtab)
{
	pl_vec_for_each(text, &symtab->texts)
		free(*text);
	pl_vec_free(&symtab->texts);
	pl_vec_free(&symtab->entries);
	pl_vec_free(&symtab->order);
	pl_table_free(&symtab->chosen);
	pl_pool_free(&symtab->names);
	free(symtab->widest);
	*symtab = (struct pl_symtab){};
}

/* The size of a symbol that states none, and that the symbol of rank @next follows. */
static u64 stretched_size(const struct pl_symtab *symtab, size_t rank, size_t next)
{
	u64 start = address_at(symtab, rank);
	u64 tail = TAIL_PAGE + -start % TAIL_PAGE;

	if (next == symtab->order.nr)
		return tail;
	if (entry_at(symtab, next)->owner != entry_at(symtab, rank)->owner)
		return min(tail, address_at(symtab, next) - start);
	return address_at(symtab, next) - start;
}

static const char *readable_name(struct pl_symtab *symtab, const struct pl_symtab_entry *entry)
{
	PL_SCOPED_BUFFER(name);

	if (!symtab->demangle || !pl_demangle(&name, entry->name)) {
		if (!entry->is_plt)
			return entry->name;
		pl_puts(&name, entry->name);
	}
	if (entry->is_plt)
		pl_puts(&name, "@plt");
	if (pl_buffer_status(&name))
		return NULL;
	return pl_pool_string(&symtab->names, name.data, name.size);
}

/* Whether perf would show @a rather than @b. */
static bool is_better_alias(const struct choice *a, const struct choice *b)
{
	const char *name_a = a->symbol.name, *name_b = b->symbol.name;
	const int preferences[] = {
		cmp_int(a->symbol.size != 0, b->symbol.size != 0),
		cmp_int(a->binding != STB_WEAK, b->binding != STB_WEAK),
		cmp_int(a->binding == STB_GLOBAL, b->binding == STB_GLOBAL),
		cmp_int(strspn(name_b, "_"), strspn(name_a, "_")),
		cmp_int(strlen(name_a), strlen(name_b)),
	};

	for (size_t i = 0; i < ARRAY_SIZE(preferences); i++) {
		if (preferences[i])
			return preferences[i] > 0;
	}
	return pl_starts_with(name_b, "SyS") || pl_starts_with(name_b, "compat_SyS");
}

/* Among the symbols at the address of the one of rank @member; NULL without memory. */
static const struct choice *choose(struct pl_symtab *symtab, size_t member)
{
	u64 address = address_at(symtab, member);
	struct choice *known = pl_table_find(&symtab->chosen, &address), best = {};
	size_t first, next;

	if (known)
		return known;
	first = pl_bisect(i, member, address_at(symtab, i) == address);
	next = pl_bisect(i, symtab->order.nr, address_at(symtab, i) > address);
	for (size_t rank = first; rank < next; rank++) {
		const struct pl_symtab_entry *entry = entry_at(symtab, rank);
		struct choice alias = {
			.address = address,
			.symbol.name = readable_name(symtab, entry),
			.symbol.linkage_name = entry->name,
			.symbol.start = address,
			.symbol.size = entry->size,
			.owner = entry->owner,
			.binding = entry->binding,
			.is_sized = entry->size != 0,
		};

		if (!alias.symbol.name)
			return NULL;
		/* perf stretches only the last alias from each of the two ELF tables. */
		if (!entry->size && (rank + 1 == next ||
				     entry_at(symtab, rank + 1)->is_dynamic != entry->is_dynamic))
			alias.symbol.size = stretched_size(symtab, rank, next);
		if (rank == first || is_better_alias(&alias, &best))
			best = alias;
	}
	known = pl_table_add(&symtab->chosen, &address);
	if (known)
		*known = best;
	return known;
}

static int find_widest(struct pl_symtab *symtab)
{
	u64 farthest = 0;
	u32 widest = 0;

	symtab->widest = reallocarray(NULL, symtab->order.nr, sizeof(*symtab->widest));
	if (!symtab->widest)
		return -ENOMEM;
	for (size_t rank = 0; rank < symtab->order.nr; rank++) {
		u64 end = address_at(symtab, rank) + entry_at(symtab, rank)->size;

		if (end > farthest) {
			farthest = end;
			widest = rank;
		}
		symtab->widest[rank] = widest;
	}
	return 0;
}

static bool covers(const struct choice *choice, u64 address)
{
	return address - choice->symbol.start < choice->symbol.size;
}

int pl_symtab_find(struct pl_symtab *symtab, u64 address, struct pl_symbol *symbol, u16 *owner)
{
	size_t past = pl_bisect(i, symtab->order.nr, address_at(symtab, i) > address);
	const struct choice *choice;

	if (!past)
		return 0;
	choice = choose(symtab, past - 1);
	if (!choice)
		return -ENOMEM;
	if (!choice->is_sized || !covers(choice, address)) {
		/* The nearest symbol may be a label or an object within a function. */
		size_t rank = past - 1, outer;

		if (!symtab->widest && find_widest(symtab))
			return -ENOMEM;
		outer = symtab->widest[rank];
		if (address - address_at(symtab, outer) < entry_at(symtab, outer)->size)
			rank = outer;
		choice = choose(symtab, rank);
		if (!choice)
			return -ENOMEM;
	}
	if (!covers(choice, address))
		return 0;
	*symbol = choice->symbol;
	if (choice->is_sized && symbol->start == address_at(symtab, past - 1))
		symbol->sole_size = past == symtab->order.nr ? symbol->size :
				    min(symbol->size, address_at(symtab, past) - symbol->start);
	if (owner)
		*owner = choice->owner;
	return 1;
}

bool pl_symtab_address_of(const struct pl_symtab *symtab, const char *name, u64 *address)
{
	for (size_t rank = 0; rank < symtab->order.nr; rank++) {
		if (!strcmp(entry_at(symtab, rank)->name, name)) {
			*address = address_at(symtab, rank);
			return true;
		}
	}
	return false;
}
