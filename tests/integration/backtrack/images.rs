//! Galleries of solutions as SVG and PNG.

use itertools::Itertools;

use crate::common::TestDirectory;

/// The contents of the image file `name` that `solve` writes.
fn render_image(arguments: &str, name: &str) -> Vec<u8> {
    let directory = TestDirectory::new();
    directory.run(&format!("solve {arguments} --image {name}")).assert_exit_code(0);
    std::fs::read(directory.get_path(name)).unwrap()
}

#[test]
fn gallery_has_one_board_per_symmetry_class() {
    let svg = String::from_utf8(render_image("queens --all --distinct", "gallery.svg")).unwrap();
    assert_eq!(svg.matches("href=\"#board\"").count(), 12);
    assert_eq!(svg.matches("href=\"#kind0\"").count(), 12 * 8);
}

#[test]
fn png_contains_one_board_or_a_gallery() {
    let [single_pixel_count, gallery_pixel_count] =
        ["queens -D n=4", "queens -D n=4 --all"].map(|arguments| {
            let png = render_image(arguments, "board.png");
            assert!(png.starts_with(b"\x89PNG\r\n\x1a\n"));
            let pixmap = resvg::tiny_skia::Pixmap::decode_png(&png).unwrap();
            assert!(!pixmap.pixels().iter().all_equal(), "the image is blank");
            pixmap.pixels().len()
        });
    assert!(gallery_pixel_count > single_pixel_count);
}

#[test]
fn svg_marks_the_turns_and_the_clues_that_the_model_mentions() {
    let count_fills = |arguments: &str, color: &str| {
        let svg = String::from_utf8(render_image(arguments, "tour.svg")).unwrap();
        svg.matches(&format!("fill=\"{color}\" r=")).count()
    };
    assert_eq!(count_fills("fewest-turns -D n=4", "#f0e442"), 8);
    assert_eq!(count_fills("knights-tour -D n=6", "#f0e442"), 0);
    assert_eq!(count_fills("number-path", "#7a1f00"), 5);
}
