export default function label(text: string) { return text; }
