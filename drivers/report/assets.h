#pragma once

// Files that the build embeds, as text. The two libraries are empty in a build without charts.
extern "C" {
extern const char cosift_report_page[];
extern const char cosift_report_style[];
extern const char cosift_report_script[];
extern const char cosift_report_catalogue[];
extern const char cosift_report_charts[];
extern const char cosift_report_figure_writer[];
extern const char cosift_chart_library[];
extern const char cosift_graph_library[];
}
