// Lets Vite read the installed packages, which lie in the checkout and so outside the folder that it serves. Tests for a
// browser need that for a package's set-up file or style sheet. A reporter is the one hook that reaches all of a run's
// projects without replacing their settings.
export default class {
  onInit(vitest) {
    for (const project of vitest.projects ?? [vitest]) {
      const server = project.vite ?? project.server
      server.config.server.fs.strict = false
    }
  }
}
