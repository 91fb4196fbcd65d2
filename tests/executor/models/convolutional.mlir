module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
func.func public @main(%arg0: tensor<181xf32>, %arg1: tensor<2x6x6x2xf32>) -> (tensor<8xf32> {jax.result_info = "result"}) {
%0 = stablehlo.slice %arg0 [0:3] : (tensor<181xf32>) -> tensor<3xf32>
%1 = stablehlo.slice %arg0 [3:6] : (tensor<181xf32>) -> tensor<3xf32>
%2 = stablehlo.slice %arg0 [6:9] : (tensor<181xf32>) -> tensor<3xf32>
%3 = stablehlo.slice %arg0 [9:12] : (tensor<181xf32>) -> tensor<3xf32>
%4 = stablehlo.slice %arg0 [12:15] : (tensor<181xf32>) -> tensor<3xf32>
%5 = stablehlo.slice %arg0 [15:69] : (tensor<181xf32>) -> tensor<54xf32>
%6 = stablehlo.slice %arg0 [69:73] : (tensor<181xf32>) -> tensor<4xf32>
%7 = stablehlo.slice %arg0 [73:181] : (tensor<181xf32>) -> tensor<108xf32>
%8 = stablehlo.reshape %5 : (tensor<54xf32>) -> tensor<3x3x2x3xf32>
%9 = stablehlo.reshape %7 : (tensor<108xf32>) -> tensor<27x4xf32>
%10 = stablehlo.convolution(%arg1, %8) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [1, 1], pad = [[1, 1], [1, 1]], lhs_dilate = [1, 1], rhs_dilate = [1, 1], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x6x6x2xf32>, tensor<3x3x2x3xf32>) -> tensor<2x6x6x3xf32>
%11 = stablehlo.reshape %4 : (tensor<3xf32>) -> tensor<1x1x1x3xf32>
%12 = stablehlo.broadcast_in_dim %11, dims = [0, 1, 2, 3] : (tensor<1x1x1x3xf32>) -> tensor<2x6x6x3xf32>
%13 = stablehlo.add %10, %12 : tensor<2x6x6x3xf32>
%14 = stablehlo.broadcast_in_dim %0, dims = [3] : (tensor<3xf32>) -> tensor<1x1x1x3xf32>
%15 = stablehlo.broadcast_in_dim %1, dims = [3] : (tensor<3xf32>) -> tensor<1x1x1x3xf32>
%16 = stablehlo.broadcast_in_dim %14, dims = [0, 1, 2, 3] : (tensor<1x1x1x3xf32>) -> tensor<2x6x6x3xf32>
%17 = stablehlo.subtract %13, %16 : tensor<2x6x6x3xf32>
%cst = stablehlo.constant dense<9.99999974E-6> : tensor<f32>
%18 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<1x1x1x3xf32>
%19 = stablehlo.add %15, %18 : tensor<1x1x1x3xf32>
%20 = stablehlo.rsqrt %19 : tensor<1x1x1x3xf32>
%21 = stablehlo.reshape %3 : (tensor<3xf32>) -> tensor<1x1x1x3xf32>
%22 = stablehlo.multiply %20, %21 : tensor<1x1x1x3xf32>
%23 = stablehlo.broadcast_in_dim %22, dims = [0, 1, 2, 3] : (tensor<1x1x1x3xf32>) -> tensor<2x6x6x3xf32>
%24 = stablehlo.multiply %17, %23 : tensor<2x6x6x3xf32>
%25 = stablehlo.reshape %2 : (tensor<3xf32>) -> tensor<1x1x1x3xf32>
%26 = stablehlo.broadcast_in_dim %25, dims = [0, 1, 2, 3] : (tensor<1x1x1x3xf32>) -> tensor<2x6x6x3xf32>
%27 = stablehlo.add %24, %26 : tensor<2x6x6x3xf32>
%28 = call @relu(%27) : (tensor<2x6x6x3xf32>) -> tensor<2x6x6x3xf32>
%cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
%29 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<f32>
%30 = "stablehlo.reduce_window"(%28, %29) <{base_dilations = array<i64: 1, 1, 1, 1>, padding = dense<0> : tensor<4x2xi64>, window_dilations = array<i64: 1, 1, 1, 1>, window_dimensions = array<i64: 1, 2, 2, 1>, window_strides = array<i64: 1, 2, 2, 1>}> ({
^bb0(%arg2: tensor<f32>, %arg3: tensor<f32>):
%48 = stablehlo.maximum %arg2, %arg3 : tensor<f32>
stablehlo.return %48 : tensor<f32>
}) : (tensor<2x6x6x3xf32>, tensor<f32>) -> tensor<2x3x3x3xf32>
%31 = stablehlo.reshape %30 : (tensor<2x3x3x3xf32>) -> tensor<2x27xf32>
%32 = stablehlo.dot_general %31, %9, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<2x27xf32>, tensor<27x4xf32>) -> tensor<2x4xf32>
%33 = stablehlo.reshape %6 : (tensor<4xf32>) -> tensor<1x4xf32>
%34 = stablehlo.broadcast_in_dim %33, dims = [0, 1] : (tensor<1x4xf32>) -> tensor<2x4xf32>
%35 = stablehlo.add %32, %34 : tensor<2x4xf32>
%cst_1 = stablehlo.constant dense<0xFF800000> : tensor<f32>
%36 = stablehlo.reduce(%35 init: %cst_1) applies stablehlo.maximum across dimensions = [1] : (tensor<2x4xf32>, tensor<f32>) -> tensor<2xf32>
%cst_2 = stablehlo.constant dense<0xFF800000> : tensor<f32>
%37 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<2xf32>
%38 = stablehlo.maximum %37, %36 : tensor<2xf32>
%39 = stablehlo.broadcast_in_dim %38, dims = [0] : (tensor<2xf32>) -> tensor<2x1xf32>
%40 = stablehlo.broadcast_in_dim %39, dims = [0, 1] : (tensor<2x1xf32>) -> tensor<2x4xf32>
%41 = stablehlo.subtract %35, %40 : tensor<2x4xf32>
%42 = stablehlo.exponential %41 : tensor<2x4xf32>
%cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%43 = stablehlo.reduce(%42 init: %cst_3) applies stablehlo.add across dimensions = [1] : (tensor<2x4xf32>, tensor<f32>) -> tensor<2xf32>
%44 = stablehlo.broadcast_in_dim %43, dims = [0] : (tensor<2xf32>) -> tensor<2x1xf32>
%45 = stablehlo.broadcast_in_dim %44, dims = [0, 1] : (tensor<2x1xf32>) -> tensor<2x4xf32>
%46 = stablehlo.divide %42, %45 : tensor<2x4xf32>
%47 = stablehlo.reshape %46 : (tensor<2x4xf32>) -> tensor<8xf32>
return %47 : tensor<8xf32>
}
func.func private @relu(%arg0: tensor<2x6x6x3xf32>) -> tensor<2x6x6x3xf32> {
%cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<2x6x6x3xf32>
%1 = stablehlo.maximum %arg0, %0 : tensor<2x6x6x3xf32>
return %1 : tensor<2x6x6x3xf32>
}
}
