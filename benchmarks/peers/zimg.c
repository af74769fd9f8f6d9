/* Resizes one plane with zimg, whose structures are easier to fill in C than through ctypes. */
#include <zimg.h>

static zimg_image_format plane(unsigned height, unsigned width, zimg_pixel_type_e type) {
    zimg_image_format format;
    zimg_image_format_default(&format, ZIMG_API_VERSION);
    format.height = height;
    format.width = width;
    format.pixel_type = type;
    format.pixel_range = ZIMG_RANGE_FULL;
    return format;
}

zimg_filter_graph *build(unsigned height, unsigned width, unsigned out_height, unsigned out_width,
                         zimg_pixel_type_e type, zimg_resample_filter_e filter, int allow_512) {
    zimg_image_format input = plane(height, width, type);
    zimg_image_format output = plane(out_height, out_width, type);
    zimg_graph_builder_params params;
    zimg_graph_builder_params_default(&params, ZIMG_API_VERSION);
    params.resample_filter = filter;
    params.cpu_type = allow_512 ? ZIMG_CPU_AUTO_64B : ZIMG_CPU_AUTO;
    if (filter == ZIMG_RESIZE_BICUBIC) { /* Keys' cubic; the default depends on the version. */
        params.filter_param_a = 0.0;
        params.filter_param_b = 0.5;
    }
    return zimg_filter_graph_build(&input, &output, &params);
}

void run(const zimg_filter_graph *graph, const void *input, ptrdiff_t input_stride, void *output,
         ptrdiff_t output_stride, void *scratch) {
    zimg_image_buffer_const from = {ZIMG_API_VERSION, {{input, input_stride, ZIMG_BUFFER_MAX}}};
    zimg_image_buffer to = {ZIMG_API_VERSION, {{output, output_stride, ZIMG_BUFFER_MAX}}};
    zimg_filter_graph_process(graph, &from, &to, scratch, NULL, NULL, NULL, NULL);
}
