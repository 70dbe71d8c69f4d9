import { type ReactNode, useLayoutEffect, useState } from "react";

const THEMES = { "light dark": "Auto", light: "Light", dark: "Dark" };

export function ThemeSwitch(): ReactNode {
  const [scheme, setScheme] = useState(() => localStorage.getItem("theme") ?? "light dark");
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = scheme;
    localStorage.setItem("theme", scheme);
  }, [scheme]);
  return (
    <select className="quiet" aria-label="Theme" value={scheme} onChange={(event) => setScheme(event.target.value)}>
      {Object.entries(THEMES).map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}
