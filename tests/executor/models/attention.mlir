module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
func.func public @main(%arg0: tensor<128xf32>, %arg1: tensor<2x5xi32>) -> (tensor<40xf32> {jax.result_info = "result"}) {
%0 = stablehlo.slice %arg0 [0:40] : (tensor<128xf32>) -> tensor<40xf32>
%1 = stablehlo.slice %arg0 [40:44] : (tensor<128xf32>) -> tensor<4xf32>
%2 = stablehlo.slice %arg0 [44:48] : (tensor<128xf32>) -> tensor<4xf32>
%3 = stablehlo.slice %arg0 [48:52] : (tensor<128xf32>) -> tensor<4xf32>
%4 = stablehlo.slice %arg0 [52:68] : (tensor<128xf32>) -> tensor<16xf32>
%5 = stablehlo.slice %arg0 [68:72] : (tensor<128xf32>) -> tensor<4xf32>
%6 = stablehlo.slice %arg0 [72:88] : (tensor<128xf32>) -> tensor<16xf32>
%7 = stablehlo.slice %arg0 [88:92] : (tensor<128xf32>) -> tensor<4xf32>
%8 = stablehlo.slice %arg0 [92:108] : (tensor<128xf32>) -> tensor<16xf32>
%9 = stablehlo.slice %arg0 [108:112] : (tensor<128xf32>) -> tensor<4xf32>
%10 = stablehlo.slice %arg0 [112:128] : (tensor<128xf32>) -> tensor<16xf32>
%11 = stablehlo.reshape %0 : (tensor<40xf32>) -> tensor<10x4xf32>
%12 = stablehlo.reshape %3 : (tensor<4xf32>) -> tensor<2x2xf32>
%13 = stablehlo.reshape %4 : (tensor<16xf32>) -> tensor<4x2x2xf32>
%14 = stablehlo.reshape %6 : (tensor<16xf32>) -> tensor<2x2x4xf32>
%15 = stablehlo.reshape %7 : (tensor<4xf32>) -> tensor<2x2xf32>
%16 = stablehlo.reshape %8 : (tensor<16xf32>) -> tensor<4x2x2xf32>
%17 = stablehlo.reshape %9 : (tensor<4xf32>) -> tensor<2x2xf32>
%18 = stablehlo.reshape %10 : (tensor<16xf32>) -> tensor<4x2x2xf32>
%19 = call @_take(%11, %arg1) : (tensor<10x4xf32>, tensor<2x5xi32>) -> tensor<2x5x4xf32>
%20 = stablehlo.iota dim = 0 : tensor<5xi32>
%21 = stablehlo.broadcast_in_dim %20, dims = [1] : (tensor<5xi32>) -> tensor<2x5xi32>
%22 = stablehlo.broadcast_in_dim %21, dims = [0, 1] : (tensor<2x5xi32>) -> tensor<2x5x1xi32>
%23 = stablehlo.broadcast_in_dim %21, dims = [0, 2] : (tensor<2x5xi32>) -> tensor<2x1x5xi32>
%24 = stablehlo.broadcast_in_dim %22, dims = [0, 1, 2] : (tensor<2x5x1xi32>) -> tensor<2x5x5xi32>
%25 = stablehlo.broadcast_in_dim %23, dims = [0, 1, 2] : (tensor<2x1x5xi32>) -> tensor<2x5x5xi32>
%26 = stablehlo.compare GE, %24, %25, SIGNED : (tensor<2x5x5xi32>, tensor<2x5x5xi32>) -> tensor<2x5x5xi1>
%27 = stablehlo.broadcast_in_dim %26, dims = [0, 2, 3] : (tensor<2x5x5xi1>) -> tensor<2x1x5x5xi1>
%28 = stablehlo.convert %27 : (tensor<2x1x5x5xi1>) -> tensor<2x1x5x5xf32>
%29 = stablehlo.dot_general %19, %16, contracting_dims = [2] x [0], precision = [DEFAULT, DEFAULT] : (tensor<2x5x4xf32>, tensor<4x2x2xf32>) -> tensor<2x5x2x2xf32>
%30 = stablehlo.reshape %15 : (tensor<2x2xf32>) -> tensor<1x1x2x2xf32>
%31 = stablehlo.broadcast_in_dim %30, dims = [0, 1, 2, 3] : (tensor<1x1x2x2xf32>) -> tensor<2x5x2x2xf32>
%32 = stablehlo.add %29, %31 : tensor<2x5x2x2xf32>
%33 = stablehlo.dot_general %19, %13, contracting_dims = [2] x [0], precision = [DEFAULT, DEFAULT] : (tensor<2x5x4xf32>, tensor<4x2x2xf32>) -> tensor<2x5x2x2xf32>
%34 = stablehlo.reshape %12 : (tensor<2x2xf32>) -> tensor<1x1x2x2xf32>
%35 = stablehlo.broadcast_in_dim %34, dims = [0, 1, 2, 3] : (tensor<1x1x2x2xf32>) -> tensor<2x5x2x2xf32>
%36 = stablehlo.add %33, %35 : tensor<2x5x2x2xf32>
%37 = stablehlo.dot_general %19, %18, contracting_dims = [2] x [0], precision = [DEFAULT, DEFAULT] : (tensor<2x5x4xf32>, tensor<4x2x2xf32>) -> tensor<2x5x2x2xf32>
%38 = stablehlo.reshape %17 : (tensor<2x2xf32>) -> tensor<1x1x2x2xf32>
%39 = stablehlo.broadcast_in_dim %38, dims = [0, 1, 2, 3] : (tensor<1x1x2x2xf32>) -> tensor<2x5x2x2xf32>
%40 = stablehlo.add %37, %39 : tensor<2x5x2x2xf32>
%cst = stablehlo.constant dense<2.000000e+00> : tensor<f32>
%41 = stablehlo.sqrt %cst : tensor<f32>
%42 = stablehlo.convert %41 : tensor<f32>
%43 = stablehlo.broadcast_in_dim %42, dims = [] : (tensor<f32>) -> tensor<2x5x2x2xf32>
%44 = stablehlo.divide %32, %43 : tensor<2x5x2x2xf32>
%45 = stablehlo.dot_general %44, %36, batching_dims = [0, 2] x [0, 2], contracting_dims = [3] x [3], precision = [DEFAULT, DEFAULT] : (tensor<2x5x2x2xf32>, tensor<2x5x2x2xf32>) -> tensor<2x2x5x5xf32>
%cst_0 = stablehlo.constant dense<-3.40282347E+38> : tensor<f32>
%46 = call @_where_0(%28, %45, %cst_0) : (tensor<2x1x5x5xf32>, tensor<2x2x5x5xf32>, tensor<f32>) -> tensor<2x2x5x5xf32>
%cst_1 = stablehlo.constant dense<0xFF800000> : tensor<f32>
%47 = stablehlo.reduce(%46 init: %cst_1) applies stablehlo.maximum across dimensions = [3] : (tensor<2x2x5x5xf32>, tensor<f32>) -> tensor<2x2x5xf32>
%cst_2 = stablehlo.constant dense<0xFF800000> : tensor<f32>
%48 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<2x2x5xf32>
%49 = stablehlo.maximum %48, %47 : tensor<2x2x5xf32>
%50 = stablehlo.broadcast_in_dim %49, dims = [0, 1, 2] : (tensor<2x2x5xf32>) -> tensor<2x2x5x1xf32>
%51 = stablehlo.broadcast_in_dim %50, dims = [0, 1, 2, 3] : (tensor<2x2x5x1xf32>) -> tensor<2x2x5x5xf32>
%52 = stablehlo.subtract %46, %51 : tensor<2x2x5x5xf32>
%53 = stablehlo.exponential %52 : tensor<2x2x5x5xf32>
%cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%54 = stablehlo.reduce(%53 init: %cst_3) applies stablehlo.add across dimensions = [3] : (tensor<2x2x5x5xf32>, tensor<f32>) -> tensor<2x2x5xf32>
%55 = stablehlo.broadcast_in_dim %54, dims = [0, 1, 2] : (tensor<2x2x5xf32>) -> tensor<2x2x5x1xf32>
%56 = stablehlo.broadcast_in_dim %55, dims = [0, 1, 2, 3] : (tensor<2x2x5x1xf32>) -> tensor<2x2x5x5xf32>
%57 = stablehlo.divide %53, %56 : tensor<2x2x5x5xf32>
%58 = stablehlo.dot_general %40, %57, batching_dims = [0, 2] x [0, 1], contracting_dims = [1] x [3], precision = [DEFAULT, DEFAULT] : (tensor<2x5x2x2xf32>, tensor<2x2x5x5xf32>) -> tensor<2x2x2x5xf32>
%59 = stablehlo.transpose %58, dims = [0, 3, 1, 2] : (tensor<2x2x2x5xf32>) -> tensor<2x5x2x2xf32>
%60 = stablehlo.dot_general %59, %14, contracting_dims = [2, 3] x [0, 1], precision = [DEFAULT, DEFAULT] : (tensor<2x5x2x2xf32>, tensor<2x2x4xf32>) -> tensor<2x5x4xf32>
%61 = stablehlo.reshape %5 : (tensor<4xf32>) -> tensor<1x1x4xf32>
%62 = stablehlo.broadcast_in_dim %61, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<2x5x4xf32>
%63 = stablehlo.add %60, %62 : tensor<2x5x4xf32>
%64 = stablehlo.add %19, %63 : tensor<2x5x4xf32>
%65 = chlo.square %64 : tensor<2x5x4xf32> -> tensor<2x5x4xf32>
%cst_4 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%66 = stablehlo.reduce(%64 init: %cst_4) applies stablehlo.add across dimensions = [2] : (tensor<2x5x4xf32>, tensor<f32>) -> tensor<2x5xf32>
%cst_5 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
%67 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f32>) -> tensor<2x5xf32>
%68 = stablehlo.divide %66, %67 : tensor<2x5xf32>
%cst_6 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%69 = stablehlo.reduce(%65 init: %cst_6) applies stablehlo.add across dimensions = [2] : (tensor<2x5x4xf32>, tensor<f32>) -> tensor<2x5xf32>
%cst_7 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
%70 = stablehlo.broadcast_in_dim %cst_7, dims = [] : (tensor<f32>) -> tensor<2x5xf32>
%71 = stablehlo.divide %69, %70 : tensor<2x5xf32>
%72 = chlo.square %68 : tensor<2x5xf32> -> tensor<2x5xf32>
%73 = stablehlo.subtract %71, %72 : tensor<2x5xf32>
%cst_8 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%74 = stablehlo.broadcast_in_dim %cst_8, dims = [] : (tensor<f32>) -> tensor<2x5xf32>
%75 = stablehlo.maximum %74, %73 : tensor<2x5xf32>
%76 = stablehlo.broadcast_in_dim %68, dims = [0, 1] : (tensor<2x5xf32>) -> tensor<2x5x1xf32>
%77 = stablehlo.broadcast_in_dim %75, dims = [0, 1] : (tensor<2x5xf32>) -> tensor<2x5x1xf32>
%78 = stablehlo.broadcast_in_dim %76, dims = [0, 1, 2] : (tensor<2x5x1xf32>) -> tensor<2x5x4xf32>
%79 = stablehlo.subtract %64, %78 : tensor<2x5x4xf32>
%cst_9 = stablehlo.constant dense<9.99999997E-7> : tensor<f32>
%80 = stablehlo.broadcast_in_dim %cst_9, dims = [] : (tensor<f32>) -> tensor<2x5x1xf32>
%81 = stablehlo.add %77, %80 : tensor<2x5x1xf32>
%82 = stablehlo.rsqrt %81 : tensor<2x5x1xf32>
%83 = stablehlo.reshape %2 : (tensor<4xf32>) -> tensor<1x1x4xf32>
%84 = stablehlo.broadcast_in_dim %82, dims = [0, 1, 2] : (tensor<2x5x1xf32>) -> tensor<2x5x4xf32>
%85 = stablehlo.broadcast_in_dim %83, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<2x5x4xf32>
%86 = stablehlo.multiply %84, %85 : tensor<2x5x4xf32>
%87 = stablehlo.multiply %79, %86 : tensor<2x5x4xf32>
%88 = stablehlo.reshape %1 : (tensor<4xf32>) -> tensor<1x1x4xf32>
%89 = stablehlo.broadcast_in_dim %88, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<2x5x4xf32>
%90 = stablehlo.add %87, %89 : tensor<2x5x4xf32>
%91 = stablehlo.multiply %90, %90 : tensor<2x5x4xf32>
%92 = stablehlo.multiply %91, %90 : tensor<2x5x4xf32>
%cst_10 = stablehlo.constant dense<4.471500e-02> : tensor<f32>
%93 = stablehlo.broadcast_in_dim %cst_10, dims = [] : (tensor<f32>) -> tensor<2x5x4xf32>
%94 = stablehlo.multiply %93, %92 : tensor<2x5x4xf32>
%95 = stablehlo.add %90, %94 : tensor<2x5x4xf32>
%cst_11 = stablehlo.constant dense<0.797884583> : tensor<f32>
%96 = stablehlo.broadcast_in_dim %cst_11, dims = [] : (tensor<f32>) -> tensor<2x5x4xf32>
%97 = stablehlo.multiply %96, %95 : tensor<2x5x4xf32>
%98 = stablehlo.tanh %97 : tensor<2x5x4xf32>
%cst_12 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
%99 = stablehlo.broadcast_in_dim %cst_12, dims = [] : (tensor<f32>) -> tensor<2x5x4xf32>
%100 = stablehlo.add %99, %98 : tensor<2x5x4xf32>
%cst_13 = stablehlo.constant dense<5.000000e-01> : tensor<f32>
%101 = stablehlo.broadcast_in_dim %cst_13, dims = [] : (tensor<f32>) -> tensor<2x5x4xf32>
%102 = stablehlo.multiply %101, %100 : tensor<2x5x4xf32>
%103 = stablehlo.multiply %90, %102 : tensor<2x5x4xf32>
%104 = stablehlo.reshape %103 : (tensor<2x5x4xf32>) -> tensor<40xf32>
return %104 : tensor<40xf32>
}
func.func private @_take(%arg0: tensor<10x4xf32>, %arg1: tensor<2x5xi32>) -> tensor<2x5x4xf32> {
%c = stablehlo.constant dense<0> : tensor<i32>
%0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<2x5xi32>
%1 = stablehlo.compare LT, %arg1, %0, SIGNED : (tensor<2x5xi32>, tensor<2x5xi32>) -> tensor<2x5xi1>
%c_0 = stablehlo.constant dense<10> : tensor<i32>
%2 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i32>) -> tensor<2x5xi32>
%3 = stablehlo.add %arg1, %2 : tensor<2x5xi32>
%4 = call @_where(%1, %3, %arg1) : (tensor<2x5xi1>, tensor<2x5xi32>, tensor<2x5xi32>) -> tensor<2x5xi32>
%5 = stablehlo.broadcast_in_dim %4, dims = [0, 1] : (tensor<2x5xi32>) -> tensor<2x5x1xi32>
%c_1 = stablehlo.constant dense<9> : tensor<1xi32>
%c_2 = stablehlo.constant dense<0> : tensor<i32>
%6 = stablehlo.broadcast_in_dim %c_2, dims = [] : (tensor<i32>) -> tensor<2x5x1xi32>
%7 = stablehlo.compare GE, %5, %6, SIGNED : (tensor<2x5x1xi32>, tensor<2x5x1xi32>) -> tensor<2x5x1xi1>
%8 = stablehlo.broadcast_in_dim %c_1, dims = [2] : (tensor<1xi32>) -> tensor<1x1x1xi32>
%9 = stablehlo.broadcast_in_dim %8, dims = [0, 1, 2] : (tensor<1x1x1xi32>) -> tensor<2x5x1xi32>
%10 = stablehlo.compare LE, %5, %9, SIGNED : (tensor<2x5x1xi32>, tensor<2x5x1xi32>) -> tensor<2x5x1xi1>
%11 = stablehlo.and %7, %10 : tensor<2x5x1xi1>
%c_3 = stablehlo.constant dense<true> : tensor<i1>
%12 = stablehlo.reduce(%11 init: %c_3) applies stablehlo.and across dimensions = [2] : (tensor<2x5x1xi1>, tensor<i1>) -> tensor<2x5xi1>
%13 = "stablehlo.gather"(%arg0, %5) <{dimension_numbers = #stablehlo.gather<offset_dims = [2], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 2>, indices_are_sorted = false, slice_sizes = array<i64: 1, 4>}> : (tensor<10x4xf32>, tensor<2x5x1xi32>) -> tensor<2x5x4xf32>
%14 = stablehlo.broadcast_in_dim %12, dims = [0, 1] : (tensor<2x5xi1>) -> tensor<2x5x4xi1>
%cst = stablehlo.constant dense<0x7FC00000> : tensor<f32>
%15 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<2x5x4xf32>
%16 = stablehlo.select %14, %13, %15 : tensor<2x5x4xi1>, tensor<2x5x4xf32>
return %16 : tensor<2x5x4xf32>
}
func.func private @_where(%arg0: tensor<2x5xi1>, %arg1: tensor<2x5xi32>, %arg2: tensor<2x5xi32>) -> tensor<2x5xi32> {
%0 = stablehlo.select %arg0, %arg1, %arg2 : tensor<2x5xi1>, tensor<2x5xi32>
return %0 : tensor<2x5xi32>
}
func.func private @_where_0(%arg0: tensor<2x1x5x5xf32>, %arg1: tensor<2x2x5x5xf32>, %arg2: tensor<f32>) -> tensor<2x2x5x5xf32> {
%cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
%0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<2x1x5x5xf32>
%1 = stablehlo.compare NE, %arg0, %0, FLOAT : (tensor<2x1x5x5xf32>, tensor<2x1x5x5xf32>) -> tensor<2x1x5x5xi1>
%2 = stablehlo.broadcast_in_dim %1, dims = [0, 1, 2, 3] : (tensor<2x1x5x5xi1>) -> tensor<2x2x5x5xi1>
%3 = stablehlo.broadcast_in_dim %arg2, dims = [] : (tensor<f32>) -> tensor<2x2x5x5xf32>
%4 = stablehlo.select %2, %arg1, %3 : tensor<2x2x5x5xi1>, tensor<2x2x5x5xf32>
return %4 : tensor<2x2x5x5xf32>
}
}
