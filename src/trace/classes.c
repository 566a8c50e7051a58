/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "trace/classes.h"

#include <fnmatch.h>

#include "io/sheet.h"

/*
 * Parts of names, in any letter case. The first row that matches wins, so work that is built on
 * other work comes before it: attention on a GEMM, and a copy on an elementwise kernel.
 */
static const struct {
	const char *name, *parts;
} built_in[] = {
	{ "collective", "nccl,rccl,msccl,allreduce,all_reduce,allgather,all_gather,reducescatter,"
			"reduce_scatter,alltoall,all_to_all,cross_device_reduce,quickreduce" },
	/* Triton's generated kernels are named after the operators that they lie between, too. */
	{ "elementwise", "triton_poi_" },
	{ "attention", "attention,attn,fmha,flash_fwd,flash_bwd,mla_,_mha,::mha,::pa_,_pa_,"
		       "bwd_kernel_dk_dv,bwd_kernel_dq,bwd_kernel_fuse" },
	{ "gemm", "Cijk_,gemm,gemv,matmul,mat_mul,wvSplitK,LLMM1,fmoe,fused_moe,moe_stage,"
		  "triton_tem_,nvjet" },
	{ "normalisation", "layernorm,layer_norm,rmsnorm,rms_norm,rms_quant,batchnorm,batch_norm,"
			   "groupnorm,group_norm,instance_norm,l2norm,rsqrt,softmax,GammaBeta,"
			   "cuComputeGradInput,RowwiseMoments" },
	{ "copy", "copy,memcpy,memset,fillBuffer,transpose,reshape_and_cache,concat_and_cache" },
	{ "elementwise", "elementwise,multi_tensor_apply,act_and_mul,silu,gelu,relu_,rotary,rope_,"
			 "_rope,dropout,_quant,quant_" },
};

static bool holds_any(struct gpw_span name, const char *parts)
{
	struct gpw_span rest = gpw_span_of(parts);
	struct gpw_span part;

	while (gpw_span_next_item(&rest, ',', &part))
		for (size_t at = 0; at + part.n <= name.n; at++) {
			size_t i = 0;

			while (i < part.n && gpw_lower(name.p[at + i]) == gpw_lower(part.p[i]))
				i++;
			if (i == part.n)
				return true;
		}
	return false;
}

/* Without its parameters, whose types tell what a kernel is given and not what it does. */
static struct gpw_span function_of(const char *kernel_name)
{
	struct gpw_span name = gpw_span_of(kernel_name);
	const char *last = strrchr(kernel_name, ')');
	size_t depth = 0;

	for (size_t i = last ? (size_t)(last - kernel_name) : 0; i > 0; i--) {
		depth += name.p[i] == ')';
		if (name.p[i] == '(' && --depth == 0)
			return gpw_span_starts_nocase(gpw_span_from(name, i), "(anonymous")
				       ? name
				       : (struct gpw_span){ name.p, i };
	}
	return name;
}

const char *gpw_classes_find(const struct gpw_classes *classes, const char *kernel_name)
{
	struct gpw_span function = function_of(kernel_name);

	gpw_each (rule, &classes->rules)
		if (fnmatch(rule->pattern, kernel_name, 0) == 0)
			return rule->name;
	for (size_t i = 0; i < GPW_COUNT(built_in); i++)
		if (holds_any(function, built_in[i].parts))
			return built_in[i].name;
	return "other";
}

static int add_rule(struct gpw_classes *classes, const struct gpw_sheet *sheet,
		    struct gpw_error *err)
{
	const struct gpw_row *row = &sheet->row;
	struct gpw_span text = gpw_span_trim(sheet->line.text);
	struct gpw_span pattern = gpw_row_cell(row, 0);
	struct gpw_span name = gpw_row_cell(row, 1);

	if (row->width != 2 || row->open_quote || !pattern.n || !name.n || gpw_span_holds_nul(text))
		return gpw_fail(err, GPW_E_USAGE, sheet->in->name, sheet->line.number,
				"'%.*s' is not a rule; write PATTERN,CLASS, with quotes around a "
				"pattern that holds a comma",
				GPW_QUOTE(text));
	if (gpw_span_is_nocase(pattern, "pattern") && gpw_span_is_nocase(name, "class"))
		return 0;

	struct gpw_class_rule rule = { gpw_pool_span(&classes->pool, pattern),
				       gpw_pool_span(&classes->pool, name) };

	return !classes->pool.failed && gpw_append(&classes->rules, rule) ? 0
									  : gpw_fail_memory(err);
}

int gpw_classes_load(struct gpw_classes *classes, const char *path, struct gpw_error *err)
{
	/* A pattern may hold bars: operator||. */
	struct gpw_sheet sheet = { .comma_width = 2 };
	int rc = gpw_sheet_open(&sheet, gpw_on_disk(path), err);

	while (rc == 0 && (rc = gpw_sheet_next(&sheet, err)) > 0) {
		gpw_sheet_settle(&sheet);
		rc = add_rule(classes, &sheet, err);
	}
	gpw_sheet_close(&sheet);
	return rc;
}

void gpw_classes_free(struct gpw_classes *classes)
{
	free(classes->rules.v);
	gpw_pool_free(&classes->pool);
	*classes = (struct gpw_classes){ 0 };
}
