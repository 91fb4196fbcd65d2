[CV_OP_DOT_GENERAL] = {cv_clear_dot_general, cv_shared_dot_general, NULL},
[CV_OP_CONVOLUTION] = {cv_clear_dot_general, cv_shared_dot_general, NULL},
[CV_OP_REDUCE_WINDOW] = {cv_kernel_reduce_window, cv_kernel_reduce_window, NULL},
[CV_OP_SELECT_AND_SCATTER] = {cv_kernel_select_and_scatter, cv_kernel_select_and_scatter, NULL},
