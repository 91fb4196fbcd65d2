/* Rows of the kernel table. */
[CV_OP_GATHER] = {cv_kernel_gather, cv_kernel_gather, NULL},
[CV_OP_DYNAMIC_SLICE] = {cv_kernel_gather, cv_kernel_gather, NULL},
[CV_OP_SCATTER] = {cv_kernel_scatter, cv_kernel_scatter, NULL},
[CV_OP_DYNAMIC_UPDATE_SLICE] = {cv_kernel_scatter, cv_kernel_scatter, NULL},
