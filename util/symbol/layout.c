// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/layout.h"
#include "util/symbol/module.h"
#include "util/symbol/plt.h"

/* Where perf's inject first had a function's code. */
#define OLD_JITTED_TEXT 0x40

static int add_sections(struct pl_layout *layout, const struct pl_image *image, bool is_jitted)
{
	PL_SCOPED_MODULE(module);

	if (image->header.e_type == ET_REL && pl_module_place(&module, image))
		return -ENOMEM;
	pl_image_for_each_section(section, image) {
		const GElf_Shdr *header = &section.header;
		struct pl_load load = {
			.place = header->sh_offset,
			.size = header->sh_size,
			.offset = header->sh_offset,
			.address = header->sh_addr,
			.section = elf_ndxscn(section.scn),
			.is_code = true,
			.is_plt = pl_is_plt_section(pl_image_section_name(image, header)),
		};

		if (!(header->sh_flags & SHF_EXECINSTR))
			continue;
		if (image->header.e_type == ET_REL)
			load.address = pl_module_section_address(&module, load.section);
		/* In late 2022 perf moved the code in the file, but not its mapping or symbol. */
		if (is_jitted && load.address == OLD_JITTED_TEXT)
			load.place = OLD_JITTED_TEXT;
		if (pl_vec_push(&layout->loads, load))
			return -ENOMEM;
	}
	return 0;
}

/* Sections come first: some of perf's injected files have no segments, or wrong ones. */
int pl_layout_read(struct pl_layout *layout, const struct pl_image *image, bool is_jitted)
{
	int err = add_sections(layout, image, is_jitted);
	bool has_sections = layout->loads.nr;
	GElf_Phdr segment;

	for (int i = 0; !err && i < image->header.e_phnum; i++) {
		if (!gelf_getphdr(image->elf, i, &segment))
			break;
		if (segment.p_type != PT_LOAD)
			continue;
		err = pl_vec_push(&layout->loads, (struct pl_load){
			.place = segment.p_offset,
			.size = segment.p_memsz,
			.offset = segment.p_offset,
			.address = segment.p_vaddr,
			.is_code = !has_sections && (segment.p_flags & PF_X),
		});
	}
	return err;
}

const struct pl_load *pl_layout_at_place(const struct pl_layout *layout, u64 place)
{
	pl_vec_for_each(load, &layout->loads) {
		if (place - load->place < load->size)
			return load;
	}
	return NULL;
}

const struct pl_load *pl_layout_at_address(const struct pl_layout *layout, u64 address)
{
	pl_vec_for_each(load, &layout->loads) {
		if (address - load->address < load->size)
			return load;
	}
	return NULL;
}
