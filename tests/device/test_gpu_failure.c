// Breaks a real GPU's context under a viewer, which must carry on in the simulator.
// Run it by hand, on a GPU of your own: on an H200 in a container, OpenGL programs that started
// after it hung in the driver.
#include "support/support.h"

#include "frontends/gl/image.h"
#include "frontends/window/glut.h"

#include <stdlib.h>
#include <string.h>

TEST(the_viewer_outlives_an_illegal_address) {
    State state = state_default(&app_scenes);
    Canvas canvas;
    Error error;
    assert_fine(glut_open(&canvas, &state, true, (DeviceOptions){0}, &error), error);
    canvas.state.scene = scene_index(&app_scenes, &color_scene);
    assert_fine(viewer_draw(canvas.viewer, &canvas.state, &error), error);
    assert_int_equal(canvas.viewer->route, ROUTE_PBO);

    Launch stray = {.kernel = {.name = "index_map"},
                    .grid = {1, 1, 1},
                    .block = {1, 1, 1},
                    .args = {arg_pointer(0), arg_int(1), arg_int(1), arg_int(1)}};
    assert_false(device_launch(canvas.viewer->devices.gpu, &stray, NULL, &error));
    assert_int_equal(error.code, ERROR_GPU);

    canvas.state.scene = scene_index(&app_scenes, &index_scene);
    assert_fine(viewer_draw(canvas.viewer, &canvas.state, &error), error);
    assert_int_equal(canvas.viewer->route, ROUTE_SIM);
    assert_non_null(strstr(canvas.state.notice.s, "CUDA_ERROR_ILLEGAL_ADDRESS"));
    Image image = image_read(canvas.state.width, canvas.state.height);
    const uint8_t *full_warp = image.rgb + (size_t)3 * (700 * 1920 + 400);
    assert_true(full_warp[2] > full_warp[0] + 20);
    free(image.rgb);
    glut_close(&canvas);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_viewer_outlives_an_illegal_address)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
