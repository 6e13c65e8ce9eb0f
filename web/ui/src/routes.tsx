import { createBrowserRouter } from "react-router";
import { AgentsPage } from "./agents/AgentsPage";
import { AnalysesPage } from "./analyses/AnalysesPage";
import { AnalysisPage } from "./analyses/AnalysisPage";
import { ConversationPage } from "./conversation/ConversationPage";
import { Home } from "./conversation/Home";
import { Skeleton } from "./design/States";
import { MetricPage } from "./metrics/MetricPage";
import { MetricsPage } from "./metrics/MetricsPage";
import { ReportPage } from "./reports/ReportPage";
import { ReportsPage } from "./reports/ReportsPage";
import { RunPage } from "./run/RunPage";
import { SchedulePage } from "./schedules/SchedulePage";
import { SchedulesPage } from "./schedules/SchedulesPage";
import { SignIn } from "./session/SignIn";
import { Crashed, NotFound } from "./shell/Fallbacks";
import { Shell } from "./shell/Shell";
import { SkillsPage } from "./skills/SkillsPage";
import { SourcePage } from "./sources/SourcePage";
import { SourcesPage } from "./sources/SourcesPage";

export const router = createBrowserRouter([
  {
    ErrorBoundary: Crashed,
    HydrateFallback: Skeleton,
    children: [
      { path: "login", Component: SignIn },
      { path: "login/callback", Component: SignIn },
      {
        path: "docs",
        async lazy() {
          const { ApiPage, loadViewer } = await import("./docs/ApiPage");
          await loadViewer();
          return { Component: ApiPage };
        },
      },
      {
        Component: Shell,
        children: [
          { index: true, Component: Home },
          { path: "c/:id", Component: ConversationPage },
          { path: "sources", Component: SourcesPage },
          { path: "sources/:name/:tab?", Component: SourcePage },
          { path: "reports", Component: ReportsPage },
          { path: "reports/:name", Component: ReportPage },
          { path: "analyses", Component: AnalysesPage },
          { path: "analyses/:name", Component: AnalysisPage },
          { path: "metrics/:source?", Component: MetricsPage },
          { path: "metrics/:source/:metric", Component: MetricPage },
          { path: "schedules", Component: SchedulesPage },
          { path: "schedules/:name", Component: SchedulePage },
          { path: "runs/:id", Component: RunPage },
          { path: "agents", Component: AgentsPage },
          { path: "skills", Component: SkillsPage },
          { path: "admin/:tab?", lazy: async () => ({ Component: (await import("./admin/AdminPage")).AdminPage }) },
          { path: "*", Component: NotFound },
        ],
      },
    ],
  },
]);
