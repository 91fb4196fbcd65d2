module @jit_train attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<456x15xf32>, %arg1: tensor<456x15xf32>, %arg2: tensor<456xf32>, %arg3: tensor<i32>, %arg4: tensor<f32>) -> (tensor<30xf32> {jax.result_info = "result[0]"}, tensor<f32> {jax.result_info = "result[1]"}) {
    %0 = call @atleast_1d(%arg0) : (tensor<456x15xf32>) -> tensor<456x15xf32>
    %1 = call @atleast_1d(%arg1) : (tensor<456x15xf32>) -> tensor<456x15xf32>
    %2 = stablehlo.concatenate %0, %1, dim = 1 : (tensor<456x15xf32>, tensor<456x15xf32>) -> tensor<456x30xf32>
    %cst = stablehlo.constant dense<4.560000e+02> : tensor<f32>
    %3 = stablehlo.divide %arg4, %cst : tensor<f32>
    %cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %4 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<30xf32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %5:7 = stablehlo.while(%iterArg = %2, %iterArg_2 = %arg2, %iterArg_3 = %3, %iterArg_4 = %c, %iterArg_5 = %arg3, %iterArg_6 = %4, %iterArg_7 = %cst_1) : tensor<456x30xf32>, tensor<456xf32>, tensor<f32>, tensor<i32>, tensor<i32>, tensor<30xf32>, tensor<f32>
    cond {
      %6 = stablehlo.compare LT, %iterArg_4, %iterArg_5, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %6 : tensor<i1>
    } do {
      %c_8 = stablehlo.constant dense<1> : tensor<i32>
      %6 = stablehlo.add %iterArg_4, %c_8 : tensor<i32>
      %7 = stablehlo.dot_general %iterArg, %iterArg_6, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<456x30xf32>, tensor<30xf32>) -> tensor<456xf32>
      %8 = stablehlo.broadcast_in_dim %iterArg_7, dims = [] : (tensor<f32>) -> tensor<456xf32>
      %9 = stablehlo.add %7, %8 : tensor<456xf32>
      %10 = stablehlo.negate %9 : tensor<456xf32>
      %11 = stablehlo.exponential %10 : tensor<456xf32>
      %cst_9 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
      %12 = stablehlo.broadcast_in_dim %cst_9, dims = [] : (tensor<f32>) -> tensor<456xf32>
      %13 = stablehlo.add %12, %11 : tensor<456xf32>
      %cst_10 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
      %14 = stablehlo.broadcast_in_dim %cst_10, dims = [] : (tensor<f32>) -> tensor<456xf32>
      %15 = stablehlo.divide %14, %13 : tensor<456xf32>
      %16 = stablehlo.subtract %15, %iterArg_2 : tensor<456xf32>
      %17 = stablehlo.dot_general %16, %iterArg, contracting_dims = [0] x [0], precision = [DEFAULT, DEFAULT] : (tensor<456xf32>, tensor<456x30xf32>) -> tensor<30xf32>
      %18 = stablehlo.broadcast_in_dim %iterArg_3, dims = [] : (tensor<f32>) -> tensor<30xf32>
      %19 = stablehlo.multiply %18, %17 : tensor<30xf32>
      %20 = stablehlo.subtract %iterArg_6, %19 : tensor<30xf32>
      %cst_11 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %21 = stablehlo.reduce(%16 init: %cst_11) applies stablehlo.add across dimensions = [0] : (tensor<456xf32>, tensor<f32>) -> tensor<f32>
      %22 = stablehlo.multiply %iterArg_3, %21 : tensor<f32>
      %23 = stablehlo.subtract %iterArg_7, %22 : tensor<f32>
      stablehlo.return %iterArg, %iterArg_2, %iterArg_3, %6, %iterArg_5, %20, %23 : tensor<456x30xf32>, tensor<456xf32>, tensor<f32>, tensor<i32>, tensor<i32>, tensor<30xf32>, tensor<f32>
    }
    return %5#5, %5#6 : tensor<30xf32>, tensor<f32>
  }
  func.func private @atleast_1d(%arg0: tensor<456x15xf32>) -> tensor<456x15xf32> {
    return %arg0 : tensor<456x15xf32>
  }
}
