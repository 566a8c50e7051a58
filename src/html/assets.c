/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The assembler takes in the page's style and script, so that each can be a file of its own. */
#include "html/parts.h"

/* The path is from the top of the tree, where make runs. */
#define ASSET(file) ".incbin \"src/html/assets/" file "\"\n"

#define EMBED(name, assets)                                          \
	__asm__(".pushsection .rodata\n"                             \
		".globl " #name "\n"                                 \
		".hidden " #name "\n" #name ":\n" assets ".byte 0\n" \
		".popsection")

EMBED(gpw_page_css, ASSET("page.css"));
EMBED(gpw_page_js, ASSET("page.js") ASSET("curve.js") ASSET("scatter.js") ASSET("table.js"));

extern const char gpw_page_css[] __attribute__((visibility("hidden")));
extern const char gpw_page_js[] __attribute__((visibility("hidden")));

void gpw_html_put_style(struct gpw_buffer *out)
{
	gpw_buffer_printf(out, "<style>\n%s</style>\n", gpw_page_css);
}

void gpw_html_put_script(struct gpw_buffer *out)
{
	gpw_buffer_printf(out, "<script>\n%s</script>\n", gpw_page_js);
}
