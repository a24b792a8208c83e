"""Annotated objects: COCO JSON, YOLO, Pascal VOC and KITTI labels, found from where their images are."""
