/* The layout and marker symbols of a kernel. BASE comes from the command line. */
ENTRY(start_kernel)
SECTIONS
{
	. = BASE;
	.text : {
		_text = .;
		_stext = .;
		*(.head.text)
		*(.text .text.*)
		. = ALIGN(8);
		__kprobes_text_start = .;
		*(.kprobes.text)
		__kprobes_text_end = .;
		_etext = .;
	}
	.notes : { *(.note.gnu.build-id) }
	.rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
	.init.text : ALIGN(64) {
		__init_begin = .;
		_sinittext = .;
		*(.init.text)
		_einittext = .;
	}
	.init.data : ALIGN(8) {
		__start_kprobe_blacklist = .;
		KEEP(*(_kprobe_blacklist))
		__stop_kprobe_blacklist = .;
		__init_end = .;
	}
	.data : ALIGN(64) {
		_sdata = .;
		PROVIDE($global$ = .);
		*(.data .data.* .sdata .sdata.*)
		_edata = .;
	}
	.opd : { *(.opd) }
	.got : ALIGN(256) { *(.got .toc) }
	.bss : {
		*(.bss .bss.* .sbss .sbss.*)
		_end = .;
	}
	/DISCARD/ : { *(.comment .eh_frame .ARM.exidx* .note.GNU-stack .note.gnu.property .MIPS.abiflags .MIPS.options .reginfo .pdr) }
}
