#pragma once

#include <string_view>

namespace lakepact::pipeline {

/// The style sheet of the HTML report. A status is a class, which sets `--ink` and `--wash`.
inline constexpr std::string_view kReportStyle = R"css(
:root{color-scheme:light dark;--page:#f5f6f8;--card:#fff;--text:#1b2230;--dim:#566074;
--line:#dde1e8;--green:#13693f;--green2:#d9f0e2;--red:#b3261e;--red2:#fde7e4;--amber:#855400;
--amber2:#fdeecb;--grey2:#e9ecf1;--blue:#5b86bd}
@media screen and (prefers-color-scheme:dark){:root{--page:#12161d;--card:#1b212b;--text:#e6e9ef;
--dim:#a3adbf;--line:#333c4b;--green:#6fd39b;--green2:#173a29;--red:#ff9a90;--red2:#48211e;
--amber:#f0c060;--amber2:#3e3113;--grey2:#2a323f}}
*{box-sizing:border-box;print-color-adjust:exact}
body{margin:0;background:var(--page);color:var(--text);font:15px/1.45 system-ui,sans-serif;
font-variant-numeric:tabular-nums}
main{max-width:1080px;margin:auto;padding:28px 20px;overflow-wrap:anywhere}
article+article{margin-top:48px}
h1{margin:0;font-size:26px}h2{margin:0;font-size:17px}h3{margin:0 0 8px;font-size:14px}
p{margin:2px 0}.dim,dt,thead th,summary{color:var(--dim)}
.passed{--ink:var(--green);--wash:var(--green2)}.failed{--ink:var(--red);--wash:var(--red2)}
.warned{--ink:var(--amber);--wash:var(--amber2)}.skipped{--ink:var(--dim);--wash:var(--grey2)}
.verdict{margin:16px 0;padding:14px 18px;border-left:6px solid var(--ink);border-radius:8px;
background:var(--wash)}
.verdict strong{display:block;font-size:20px;color:var(--ink)}
.tiles{display:grid;grid-template-columns:repeat(auto-fit,minmax(150px,1fr));gap:12px;margin:0}
.tiles div,section{padding:14px 18px;border:1px solid var(--line);border-radius:8px;
background:var(--card)}
dd{margin:0;font-size:26px;font-weight:600}
dd small{font-size:14px;font-weight:400;color:var(--dim)}
section{margin-top:16px}
.scroll{margin-top:8px;overflow-x:auto}
table{width:100%;border-collapse:collapse;font-size:14px}
th,td{padding:6px 12px 6px 0;text-align:left;font-weight:400;border-top:1px solid var(--line)}
thead th{border:0;font-size:13px;font-weight:600}
.rules{table-layout:fixed;min-width:680px}.rules tbody th{font-weight:600}
.rules thead th:nth-child(1){width:84px}.rules thead th:nth-child(2){width:26%}
.rules thead th:nth-child(3){width:22%}.rules thead th:nth-child(4){width:13%}
.data{overflow-wrap:normal}.data th,.data td{padding:6px 8px;white-space:nowrap}
.data .value{white-space:pre;font:13px ui-monospace,monospace}
td.failed{background:var(--wash);color:var(--ink);font-weight:700}
.tag{display:inline-block;margin:1px 0;padding:1px 8px;border-radius:10px;font-size:12px;
font-weight:600;color:var(--ink);background:var(--wash)}
.bar{height:10px;border-radius:5px;overflow:hidden;background:var(--green2)}
.bar i{display:block;height:100%;min-width:4px;background:var(--ink)}
.bar.whole{background:repeating-linear-gradient(135deg,var(--ink) 0 2px,var(--wash) 2px 7px)}
details{margin-top:10px}summary{cursor:pointer}
ul{margin:6px 0 0;padding:0;list-style:none}li{padding:6px 0;border-top:1px solid var(--line)}
.charts{display:grid;grid-template-columns:repeat(auto-fit,minmax(260px,1fr));gap:28px;
margin-top:10px}
.top{font-size:12px;color:var(--dim);border-bottom:1px dashed var(--line)}
.chart{display:flex;align-items:flex-end;gap:3px;height:110px;border-bottom:1px solid var(--dim)}
.chart span{flex:1;height:100%;display:flex;align-items:flex-end;justify-content:center}
.chart i{width:100%;max-width:36px;min-height:2px;border-radius:3px 3px 0 0;
background:var(--ink,var(--blue))}
.axis{display:flex;justify-content:space-between;font-size:12px;color:var(--dim)}
@media(forced-colors:active){.bar,.chart{forced-color-adjust:none}}
@media print{body{background:none}.scroll{overflow:visible}.data .value{white-space:pre-wrap}}
)css";

}  // namespace lakepact::pipeline
