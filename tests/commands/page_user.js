// What a reader does with a page. report_test.sh adds this and one call of `report` to a page.

const errors = [];
addEventListener('error', (event) => errors.push(event.message));

const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((element) => element.textContent);
const names = (section) => texts(`#${section} .opener`);

function press(selector, words) {
  all(selector).find((element) => element.textContent.startsWith(words)).click();
}

function key(name) {
  document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {key: name, bubbles: true}));
}

function search(words) {
  key('/');
  document.activeElement.value = words;
  document.activeElement.dispatchEvent(new Event('input'));
}

// Opens every tab, row and box, and returns all the text that was ever shown.
function openEverything() {
  const pressed = new Set();
  const shown = new Set();
  const controls = ['.box', '.opener', '.tabs .chip', '.panel [role=tab]', '[role=tab]'];
  for (let next; (next = controls.flatMap(all).find((each) => !pressed.has(each)));) {
    pressed.add(next);
    next.click();
    const opened = next.closest('tr')?.nextSibling ?? next.closest('.tabs') ?? all('.inspector')[0];
    shown.add(opened.textContent);
    errors.push(...all('img, iframe, b, main script').map((element) => `injected ${element.tagName}`));
  }
  return [...shown, ...texts('main')].join();
}

// Replaces the page with the JSON of what `look` returns.
function report(look) {
  const seen = look();
  const json = JSON.stringify({...seen, errors, attacked: window.attacked ?? false});
  document.documentElement.textContent = `\n${json.replace(/[<>&\u00a0]/g, (character) =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)}\n`;
}
