    [CV_OP_PAD] = {cv_kernel_pad, cv_kernel_pad, NULL},
    [CV_OP_MAP] = {cv_kernel_map, cv_kernel_map, NULL},
    [CV_OP_CASE] = {cv_kernel_case, cv_kernel_case, NULL},
