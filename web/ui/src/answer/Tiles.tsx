import { ArrowDownRight, ArrowRight, ArrowUpRight } from "lucide-react";
import type { Schemas } from "../api/client";
import { Badge } from "../design/Notice";
import { FigureButton, type Picking } from "./Prose";

type Tile = Schemas["Tile"];

const arrows = { up: ArrowUpRight, down: ArrowDownRight, flat: ArrowRight };

/** A change is coloured only if the plan says which way is good. */
function Change({ change, better }: Tile) {
  if (!change) return null;
  const Arrow = arrows[change.direction];
  const judged = better && change.direction !== "flat";
  const good = (change.direction === "up") === (better === "higher");
  return (
    <Badge tone={judged ? (good ? "good" : "danger") : "neutral"}>
      <Arrow aria-hidden /> {change.text}
    </Badge>
  );
}

export function Tiles({ tiles, ...picking }: Picking & { tiles: Tile[] }) {
  return (
    <dl className="kpis">
      {tiles.map((tile, index) => (
        <div key={index} className="card kpi">
          <dt>{tile.label}</dt>
          <dd className="kpi-value">
            <FigureButton figure={tile.figure} {...picking} />
          </dd>
          {tile.before && (
            <dd className="kpi-change">
              <Change {...tile} />
              <span>
                from <FigureButton figure={tile.before} {...picking} />
              </span>
            </dd>
          )}
        </div>
      ))}
    </dl>
  );
}
