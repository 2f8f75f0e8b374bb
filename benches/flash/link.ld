/* All that takes up flash, with nothing between the parts. */
ENTRY(reset)
SECTIONS {
    .flash 0x08000000 : { *(.text .text.*) *(.rodata .rodata.*) *(.data .data.*) }
    /DISCARD/ : { *(.ARM.exidx .ARM.exidx.*) }
}
