// SPDX-License-Identifier: GPL-2.0-only
#include "util/runtime/internal.h"

/*
 * --yjit-perf cannot go into RUBYOPT, as it turns YJIT on, and stops a Ruby before 3.3. This is
 * loaded before the program instead. If a JIT runs already, it starts Ruby anew with the flag. It
 * does nothing where that could show: with a script that can be read only once, with an option
 * that prints or changes folder, or if -r has run another file already. Only Bundler's setup, which
 * "bundle exec" puts first, is known to bear running twice.
 *
 * The "=" tells our flag from one that the user gave. YJIT announces its map on standard output, so
 * that is put aside until this file is loaded again.
 */
static const char preload[] =
	"begin\n"
	"  if (number = ENV.delete('PERF_LITE_STDOUT'))\n"
	"    IO.open(number.to_i, 'w') { |saved| STDOUT.reopen(saved) }\n"
	"  end\n"
	"  jit, since = [[:YJIT, [3, 3]], [:ZJIT, [4, 0]]].find do |name, _|\n"
	"    RubyVM.const_defined?(name) && RubyVM.const_get(name).enabled?\n"
	"  end\n"
	"  if jit && (RUBY_VERSION.split('.').map(&:to_i) <=> since) >= 0\n"
	"    ruby = File.readlink('/proc/self/exe')\n"
	"    name, *words = File.binread('/proc/self/cmdline').split(\"\\0\", -1)[0..-2]\n"
	"    options = words[0, words.size - ARGV.size].grep(/\\A-/n) + ENV['RUBYOPT'].split\n"
	"    earlier = options.take_while { |word| !word.end_with?('/perf-lite.rb') }\n"
	"    if File.basename(ruby).start_with?('ruby') && ($0 == '-e' || File.file?($0)) &&\n"
	"       earlier.grep(/\\A-?[wW\\d]*r/n).grep_v(/bundler\\/setup\\z/n).empty? &&\n"
	"       options.grep(/jit-perf|jit-stats/).empty? &&\n"
	"       options.all?(/\\A(?:--[yz]?jit|--disable|--enable|--\\z|-[wWIreE])/)\n"
	"      saved = STDOUT.flush.dup\n"
	"      exec({ 'PERF_LITE_STDOUT' => saved.fileno.to_s }, [ruby, name],\n"
	"           \"--#{jit.downcase}-perf=\", *words, saved => saved, :out => '/dev/null')\n"
	"    end\n"
	"  end\n"
	"rescue StandardError\n"
	"end\n";

/* "[JIT] parse@/srv/app.rb:7". */
static bool parse_name(struct pl_source_name *source, struct pl_tiered_name name)
{
	const char *at;

	if (!pl_take_prefix(&name, "[JIT] "))
		return false;
	at = memchr(name.text, '@', name.length);
	if (!at)
		return false;
	/* The names of unary operators end in that sign too, as in "-@". */
	at += at[1] == '@';
	pl_take_last_number(&name, ':', &source->line);
	pl_put_bytes(&source->function, name.text, at - name.text);
	pl_put_bytes(&source->file, at + 1, name.text + name.length - (at + 1));
	return true;
}

static const struct pl_language language = {
	.parse_name = parse_name,
	.interpreters = PL_PATTERNS("vm_exec_core*"),
	.stubs = PL_PATTERNS("\\[JIT] *"),
	.collecting.symbols = PL_PATTERNS("gc_start*", "gc_mark*", "gc_sweep*", "garbage_collect*"),
	.compiling.symbols = PL_PATTERNS("yjit::*", "rb_yjit_compile*", "rb_iseq_compile*",
					 "pm_parse*", "pm_compile*", "ruby_yyparse*"),
};

const struct pl_runtime pl_runtime_ruby = {
	.name = "Ruby",
	.comms = PL_PATTERNS("ruby", "ruby[0-9]*"),
	.files = PL_PATTERNS("ruby", "ruby[0-9]*", "libruby*.so*"),
	.advice = "--yjit-perf, which needs Ruby 3.3",
	.settings = PL_SETTINGS({
		.variable = "RUBYOPT",
		.value = "-r",
		.separator = " ",
		.goes_first = true,
		.file = "perf-lite.rb",
		.file_text = preload,
	}),
	.outputs = PL_OUTPUTS(PL_MAP_OUTPUT(.flags = PL_PATTERNS("jit-perf ", "jit-perf=c",
								 "jit-perf=i", "jit-perf=m"))),
	.language = &language,
};
