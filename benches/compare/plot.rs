//! Draws the time for each block against the size of the function.

use plotters::prelude::*;

/// A family of graphs, with microseconds for each block at each size: ours, and those of LLVM's chain.
pub struct Series {
    pub name: String,
    pub points: Vec<(f64, [f64; 2])>,
}

pub fn draw(path: &str, all: &[Series]) -> Result<(), Box<dyn std::error::Error>> {
    let canvas = SVGBackend::new(path, (860, 330)).into_drawing_area();
    canvas.fill(&WHITE)?;
    for (side, (area, title)) in canvas
        .split_evenly((1, 2))
        .iter()
        .zip(["gpu-structurize", "LLVM's chain (stopped after 20 s)"])
        .enumerate()
    {
        let mut chart = ChartBuilder::on(area)
            .caption(title, ("sans-serif", 18))
            .margin(14)
            .x_label_area_size(38)
            .y_label_area_size(56)
            .build_cartesian_2d((80.0..12_500.0).log_scale(), (1.0..3000.0).log_scale())?;
        let whole = |number: &f64| format!("{number:.0}");
        let mut mesh = chart.configure_mesh();
        mesh.x_desc("blocks in a function")
            .y_desc("µs a block")
            .x_label_formatter(&whole)
            .y_label_formatter(&whole);
        mesh.max_light_lines(0).draw()?;
        for (index, series) in all.iter().enumerate() {
            let style = Palette99::pick([0, 1, 3, 4, 5][index % 5]).stroke_width(2);
            let line = LineSeries::new(series.points.iter().map(|&(size, times)| (size, times[side])), style);
            chart
                .draw_series(line)?
                .label(&series.name)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], style));
        }
        if side == 0 {
            chart
                .configure_series_labels()
                .position(SeriesLabelPosition::UpperRight)
                .background_style(WHITE)
                .draw()?;
        }
    }
    Ok(canvas.present()?)
}
