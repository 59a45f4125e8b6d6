export { ActivityHistory, ActivityPage } from "./activity";
