// CodeMirror writes its rules into a <style> element, which the content security policy forbids. This gives them a
// constructed sheet instead, in a cascade layer, so that the page's own rules always win.

import { StyleModule } from "style-mod";

export function adoptEditorStyles(): void {
  const sheet = new CSSStyleSheet();
  document.adoptedStyleSheets.push(sheet);
  const mounted = new Set<StyleModule>();
  StyleModule.mount = (_root, modules) => {
    const before = mounted.size;
    for (const module of [modules].flat()) mounted.add(module);
    if (mounted.size === before) return;
    sheet.replaceSync(`@layer editor { ${[...mounted].map((module) => module.getRules()).join("\n")} }`);
  };
}
