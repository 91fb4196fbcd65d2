/* Rows of the kernel table. */
[CV_OP_SORT] = {cv_kernel_sort, cv_kernel_sort, NULL},
[CV_OP_TOP_K] = {cv_kernel_top_k, cv_kernel_top_k, NULL},
