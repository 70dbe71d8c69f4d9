import type { ReactNode } from "react";
import { link, useRoute } from "./lib/route.ts";
import mark from "./mark.svg";
import { Keys } from "./parts/keys.tsx";
import { ThemeSwitch } from "./parts/theme.tsx";
import { TeamPage } from "./views/team.tsx";
import { Teams } from "./views/teams.tsx";

export function App(): ReactNode {
  const [team, tab = "overview", item] = useRoute();
  return (
    <>
      <title>{team ? `${team} · Ropeteam` : "Ropeteam"}</title>
      <header className="top">
        <div className="page line">
          <a className="brand line" href={link()}>
            <img src={mark} alt="" width={20} height={20} />
            Ropeteam
          </a>
          {team && (
            <a className="crumb clip" href={link(team)}>
              {team}
            </a>
          )}
          <span className="grow" />
          <Keys />
          <ThemeSwitch />
        </div>
      </header>
      {team ? <TeamPage key={team} name={team} tab={tab} item={item} /> : <Teams />}
    </>
  );
}
