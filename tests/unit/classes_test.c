/* SPDX-License-Identifier: GPL-3.0-or-later */
#include <stdio.h>
#include <unistd.h>

#include "support.h"
#include "trace/classes.h"

static struct gpw_error err;

static int load(struct gpw_classes *classes, const char *text)
{
	char path[32];
	int ends[2];

	assert_int_equal(pipe(ends), 0);
	assert_int_equal(write(ends[1], text, strlen(text)), strlen(text));
	close(ends[1]);
	snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);

	int rc = gpw_classes_load(classes, path, &err);

	close(ends[0]);
	return rc;
}

static void names_tell_their_class(void **state)
{
	static const char *const cases[][2] = {
		{ "Cijk_Alik_Bljk_BBS_BH_MT64x64x32", "gemm" },
		{ "void ck::kernel_gemm_xdl<ck::tensor_operation::element_wise::Add>(int)",
		  "gemm" },
		{ "triton_tem_fused_mm_0", "gemm" },
		{ "void ck_tile::kentry<ck_tile::FmhaFwdKernel<ck_tile::BlockGemm> >(int)",
		  "attention" },
		{ "void paged_attention_kernel<float, 16>(float*) [clone .kd]", "attention" },
		{ "ncclDevKernel_Generic(ncclDevComm*)", "collective" },
		{ "void aiter::cross_device_reduce_1stage<float, 8>(int)", "collective" },
		{ "void (anonymous namespace)::rms_norm_kernel", "normalisation" },
		{ "triton_red_fused__to_copy_mean_pow_rsqrt_0", "normalisation" },
		{ "triton_poi_fused_attention_mul_1", "elementwise" },
		{ "void at::native::elementwise_kernel<4, at::native::AddFunctor>(int)",
		  "elementwise" },
		{ "void at::native::elementwise_kernel<4, at::native::direct_copy_kernel>(int)",
		  "copy" },
		{ "__amd_rocclr_fillBufferAligned.kd", "copy" },
		{ "sort_keys(GemmArguments, void (*)(int))", "other" },
		{ ")", "other" },
		{ "", "other" },
	};
	const struct gpw_classes none = { 0 };

	(void)state;
	for (size_t i = 0; i < GPW_COUNT(cases); i++)
		assert_string_equal(gpw_classes_find(&none, cases[i][0]), cases[i][1]);
}

static void the_first_rule_that_matches_wins(void **state)
{
	struct gpw_classes c = { 0 };

	(void)state;
	assert_done(load(&c, "pattern,class\n# experts\n\n\"*<8, 8>*\",moe\r\nCijk_A*, dense"),
		    err);
	assert_string_equal(gpw_classes_find(&c, "Cijk_A<8, 8>"), "moe");
	assert_string_equal(gpw_classes_find(&c, "Cijk_A"), "dense");
	assert_string_equal(gpw_classes_find(&c, "xCijk_A"), "gemm");
	assert_string_equal(gpw_classes_find(&c, "pattern"), "other");
	gpw_classes_free(&c);
}

static void a_bad_rule_is_cited(void **state)
{
	static const char *const files[] = { "a,b\nc\n", "a,b\n*<8, 8>,c\n", "a,b\nc,\n",
					     "a,b\nc,\"d\n" };

	(void)state;
	for (size_t i = 0; i < GPW_COUNT(files); i++) {
		struct gpw_classes c = { 0 };

		assert_int_equal(load(&c, files[i]), -1);
		assert_int_equal(err.line, 2);
		gpw_classes_free(&c);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_tell_their_class),
		cmocka_unit_test(the_first_rule_that_matches_wins),
		cmocka_unit_test(a_bad_rule_is_cited),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
