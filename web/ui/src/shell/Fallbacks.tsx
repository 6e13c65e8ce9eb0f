import { Compass, Unplug } from "lucide-react";
import { Link, useRouteError } from "react-router";
import { Button } from "../design/Button";
import { Empty } from "../design/States";
import { Page } from "./Page";

export function NotFound({ what = "page" }: { what?: string }) {
  const home = (
    <Link to="/" className="button">
      Go to the start
    </Link>
  );
  return (
    <Page title="Not found">
      <Empty icon={Compass} title={`There is no such ${what}`} action={home}>
        It may have been deleted, or it may not be shared with you.
      </Empty>
    </Page>
  );
}

export function Crashed() {
  const error = useRouteError();
  const reload = <Button onClick={() => location.reload()}>Reload</Button>;
  return (
    <Empty icon={Unplug} title="This page could not be shown" action={reload}>
      Your conversations are stored on the server, so reloading loses none. {error instanceof Error && error.message}
    </Empty>
  );
}
