# Writes an invented trace of 8 GPUs: as rocprofv3's kernel_trace.csv, or as torch.profiler's JSON.
#
#   awk -v kernels=1000000 [-v form=torch] [-v later_ms=5] -f trace.awk
#
# 200 names of 30 to 600 bytes, most of them C++ templates. Each GPU has two queues, whose kernels
# overlap, and rows come in order of completion, so their starts are not sorted.

# The same numbers from every awk, which rand() does not give.
function noise(range) {
	seed = seed * 16807 % 2147483647
	return seed % range
}

function make_name(n,    name, depth) {
	if (n % 10 == 0)
		return "triton_poi_fused_add_mul_rsqrt_" n
	name = "void at::native::vectorized_elementwise_kernel<" n
	for (depth = noise(9); depth > 0; depth--)
		name = name ", at::native::BinaryFunctor<c10::BFloat16, float, " noise(100) "ul>"
	return name ">(int, std::array<char*, 3ul>, (anonymous namespace)::Offsets<2, unsigned int> const&)"
}

function csv_row(i, gpu, queue, n, start_ns, duration_ns) {
	printf "\"KERNEL_DISPATCH\",\"Agent %d\",%d,%d,4242,%d,%d,\"%s\",%d,%.0f,%.0f,0,0,32,0,48,256,1,1,%d,1,1\n",
		gpu + 2, queue + 1, queue, i, n + 1, names[n], i, start_ns, start_ns + duration_ns, 256 * (n + 1)
}

function torch_event(i, gpu, queue, n, start_ns, duration_ns) {
	printf "%s\n  {\n    \"ph\": \"X\", \"cat\": \"kernel\", \"name\": \"%s\", \"pid\": %d, \"tid\": %d,\n",
		(i > 1 ? "," : ""), names[n], gpu, queue
	printf "    \"ts\": %.0f.%03d, \"dur\": %d.%03d,\n", (start_ns - start_ns % 1000) / 1000,
		start_ns % 1000, duration_ns / 1000, duration_ns % 1000
	printf "    \"args\": {\n      \"External id\": %d, \"device\": %d, \"stream\": %d, \"correlation\": %d, ",
		i, gpu, queue, i
	printf "\"kind\": \"Dispatch Kernel\", \"grid\": [%d, 1, 1], \"block\": [256, 1, 1]\n    }\n  }", n + 1
}

BEGIN {
	seed = 42
	for (n = 0; n < 200; n++)
		names[n] = make_name(n)
	if (form == "torch")
		printf "{\n  \"schemaVersion\": 1,\n  \"baseTimeNanoseconds\": 1788000000000000000,\n  \"traceEvents\": ["
	else
		print "\"Kind\",\"Agent_Id\",\"Queue_Id\",\"Stream_Id\",\"Thread_Id\",\"Dispatch_Id\"," \
			"\"Kernel_Id\",\"Kernel_Name\",\"Correlation_Id\",\"Start_Timestamp\"," \
			"\"End_Timestamp\",\"LDS_Block_Size\",\"Scratch_Size\",\"VGPR_Count\"," \
			"\"Accum_VGPR_Count\",\"SGPR_Count\",\"Workgroup_Size_X\",\"Workgroup_Size_Y\"," \
			"\"Workgroup_Size_Z\",\"Grid_Size_X\",\"Grid_Size_Y\",\"Grid_Size_Z\""
	end_ns = 2000000000000000 + 1000000 * later_ms
	for (i = 1; i <= kernels; i++) {
		n = noise(200)
		duration_ns = 2000 + 400 * n + noise(5000)
		end_ns += noise(20000)
		gpu = noise(8)
		queue = noise(2)
		if (form == "torch")
			torch_event(i, gpu, queue, n, end_ns - duration_ns, duration_ns)
		else
			csv_row(i, gpu, queue, n, end_ns - duration_ns, duration_ns)
	}
	if (form == "torch")
		print "\n  ]\n}"
}
