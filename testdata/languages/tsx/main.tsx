import label from "./label";
const Page = () => <p>{label("x")}</p>;
